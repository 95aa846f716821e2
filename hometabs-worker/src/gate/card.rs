//! What a card says: the few facts that tell what will happen, then the values.

use hometabs_proto::{
    card::{Card, Field},
    chrome::Held,
    text::clip,
};
use rmcp::model::JsonObject;
use serde_json::Value;
use url::Url;

use super::{
    action::{Action, Gesture, What},
    keywords::{ACCOUNT, AMOUNT, PER_REQUEST, PLUMBING, REFERENCE, Words},
    scene::{self, About, Holds, Scene},
    secrets::{DOTS, masked, without_card_numbers},
    site,
};

/// Hidden fields and nameless lists share one line of this length.
const MINOR_CHARS: usize = 200;

fn field(name: &str, value: &str) -> Field {
    Field { name: name.to_owned(), value: value.to_owned() }
}

/// Without its screenshot, the agent's words and a grant.
pub fn of_step(action: &Action) -> Card {
    let mut card = Card { site: site::host(action.url), verb: action.verb.to_owned(), ..Card::default() };
    match action.what {
        What::Move | What::Hover => {}
        What::Open { .. } => card.object = shown(action.url),
        What::Accept { question, reply } => {
            card.object = without_card_numbers(question);
            card.values.extend((!reply.is_empty()).then(|| field("Reply", &masked(question, reply))));
        }
        What::Input(Gesture::Upload(files), scene) => {
            // The headline is cut short, and every file must show.
            let names: Vec<_> = files.split('|').collect();
            card.object = if names.len() == 1 { files.to_owned() } else { format!("{} files", names.len()) };
            card.values.extend(names.iter().filter(|_| names.len() > 1).map(|name| field("File", name)));
            card.facts.extend((!scene.name.is_empty()).then(|| field("Into", &scene.name)));
        }
        What::Input(gesture, scene) => {
            card.object = scene.name.clone();
            match (gesture, action.link()) {
                (Gesture::Type(text), _) => {
                    let secret = scene.field.as_ref().is_some_and(scene::Field::is_secret);
                    let shown = if secret { DOTS.to_owned() } else { without_card_numbers(text) };
                    card.values.extend((!text.is_empty()).then(|| field("Text", &shown)));
                }
                (_, Some(to)) => card.facts = [page_facts(scene, &[]), vec![field("Address", &shown(&to))]].concat(),
                _ => describe_form(&mut card, gesture, scene),
            }
        }
    }
    card
}

fn describe_form(card: &mut Card, gesture: Gesture, scene: &Scene) {
    let button = scene.form.as_ref().map_or("", |form| &form.button);
    match gesture {
        Gesture::Enter if scene.field.is_some() && !button.is_empty() => {
            (card.verb, card.object) = ("Press Enter for".to_owned(), button.to_owned());
        }
        Gesture::Choose(option) if !option.is_empty() => {
            card.facts.push(field("Choice", &without_card_numbers(option)))
        }
        Gesture::Other(onto) if card.verb == "Drag" && !onto.is_empty() && onto != scene.name => {
            card.facts.push(field("Onto", onto))
        }
        _ => {}
    }
    // A form that has its own button is not sent by a choice, so its values would only distract.
    let sends = button.is_empty() || scene.submits || !matches!(gesture, Gesture::Choose(_));
    let (mut covered, mut minor) = (Vec::new(), Vec::new());
    for found in scene.filled().filter(|_| sends) {
        let hidden = found.holds == Holds::Hidden;
        // The page script does not tell a hidden field's secret from any other value.
        let name = if hidden { format!("{} {}", found.label, found.hints) } else { String::new() };
        let value = if found.is_secret() { DOTS.to_owned() } else { masked(&name, &found.value) };
        match topic(found).filter(|_| !found.is_secret()) {
            // The page's own words for what it keeps in hidden fields are easier to read, so those come first.
            Some(About::Amount | About::Payee) if hidden => card.values.push(field(&found.label, &value)),
            _ if hidden && (is_noise(&name, &found.value) || site::is_opaque(&found.value)) => {}
            _ if hidden => minor.push(format!("{}={value}", found.label)),
            Some(about) => {
                covered.push(about);
                card.facts.push(field(&found.label, &value));
            }
            None if found.holds == Holds::Choice && ["", &value].contains(&&*found.label) => minor.insert(0, value),
            None => card.values.push(field(&found.label, &value)),
        }
    }
    card.values.extend((!minor.is_empty()).then(|| field("Also", &clip(&minor.join(", "), MINOR_CHARS))));
    card.facts.splice(0..0, page_facts(scene, &covered));
}

fn topic(field: &scene::Field) -> Option<About> {
    let topics = [
        (field.is_amount(), About::Amount),
        (field.is_account(), About::Payee),
        (field.is(REFERENCE), About::Reference),
    ];
    topics.into_iter().find_map(|(holds, about)| holds.then_some(about))
}

/// Those that add to what the form states. A total may add a fee, and a reference means little without an amount.
fn page_facts(scene: &Scene, covered: &[About]) -> Vec<Field> {
    let pays = covered.contains(&About::Amount) || scene.facts.iter().any(|fact| fact.about == About::Amount);
    let wanted = |about| match about {
        About::Amount => true,
        About::Payee => !covered.contains(&about),
        About::Reference => pays && !covered.contains(&about),
        About::Context => !pays,
    };
    scene.facts.iter().filter(|fact| wanted(fact.about)).map(|fact| field(&fact.name, &fact.value)).collect()
}

/// In full, since what an address carries is the point of asking.
pub fn shown(url: &Url) -> String {
    let parameters = site::parameters(url);
    if parameters.iter().all(|(name, value)| masked(name, value) == *value) {
        return url.to_string();
    }
    let query: Vec<_> = parameters.iter().map(|(name, value)| format!("{name}={}", masked(name, value))).collect();
    format!("{}?{}", &url[..url::Position::AfterPath], query.join("&"))
}

/// Turns a step's card into that for what it has tried to send, which is then the truth about its values.
pub fn of_held(mut card: Card, scene: Option<&Scene>, held: &[Held]) -> Card {
    // A script may send a secret under any name, so beside one only what is known to be plain is shown.
    let wary = scene.is_some_and(|scene| {
        scene.holds_secret
            || scene.is_extension()
            || scene.role == "frame"
            || scene.field.iter().chain(scene.filled()).any(scene::Field::is_secret)
    });
    let on_page = |value: &str| {
        let mut fields = scene.into_iter().flat_map(Scene::filled);
        fields.any(|field| !field.is_secret() && field.holds != Holds::Hidden && field.value == value)
    };
    let plain = |name: &str, value: &str| {
        let in_form = |field: &scene::Field| field.value == value && masked(&field.hints, value) == value;
        let hidden =
            scene.into_iter().flat_map(Scene::filled).any(|field| field.holds == Holds::Hidden && in_form(field));
        !wary || on_page(value) || hidden || Words::of(name).has(AMOUNT) || Words::of(name).has(ACCOUNT)
    };
    let tells = |name: &str, value: &str| on_page(value) || !is_noise(name, value);
    card.values.clear();
    for request in held {
        let address = Url::parse(&request.url).map_or_else(
            |_| String::new(),
            |mut url| {
                let kept: Vec<_> =
                    url.query_pairs().into_owned().filter(|(name, value)| !wary && tells(name, value)).collect();
                if kept.len() < url.query_pairs().count() {
                    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&kept).finish();
                    url.set_query(Some(&*query).filter(|query| !query.is_empty()));
                }
                url.set_fragment(None);
                shown(&url)
            },
        );
        let address = address.split_once("://").map_or("", |(_, rest)| rest);
        let address = address.strip_prefix(&card.site).filter(|path| path.starts_with('/')).unwrap_or(address);
        card.values.push(field("Sends", &format!("{} {address}", request.method)));
        let sent = request.fields.iter().filter(|sent| !sent.value.is_empty() && tells(&sent.name, &sent.value));
        card.values.extend(sent.map(|sent| {
            field(
                &sent.name,
                &if plain(&sent.name, &sent.value) { masked(&sent.name, &sent.value) } else { DOTS.to_owned() },
            )
        }));
    }
    card
}

/// Tokens, opaque ids and timestamps tell the user nothing, and would make the same action look new each time.
fn is_noise(name: &str, value: &str) -> bool {
    let words = Words::of(name);
    let says_where = [AMOUNT, ACCOUNT, REFERENCE].into_iter().any(|list| words.has(list))
        || matches!(words.all().last().map(String::as_str), Some("to" | "address"));
    let is_id = site::is_opaque(value) && !value.contains(['@', ':', '.']);
    let is_epoch = matches!(value.len(), 10 | 13) && value.bytes().all(|byte| byte.is_ascii_digit());
    let is_clock = is_epoch && matches!(name, "_" | "t" | "at" | "now" | "time");
    words.has(PLUMBING) || words.has(PER_REQUEST) || is_clock || (is_id && !says_where)
}

/// One of Aside's own tools, with every argument in full.
pub fn of_tool(name: &str, arguments: &JsonObject) -> Card {
    let (verb, main) = match name {
        "repl" => ("Run this code in your browser", "code"),
        "exec" => ("Let Aside's agent do this, with no further approvals", "prompt"),
        _ => ("Use the tool", ""),
    };
    let mut card = Card { site: "Aside".to_owned(), verb: verb.to_owned(), ..Card::default() };
    let Some(code) = arguments.get(main).and_then(Value::as_str).filter(|_| !main.is_empty()) else {
        return Card { object: name.to_owned(), code: serde_json::to_string_pretty(arguments).ok(), ..card };
    };
    card.code = Some(code.to_owned());
    for (key, value) in arguments.iter().filter(|(key, _)| *key != main) {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if key == "title" { card.intent = Some(value) } else { card.values.push(field(key, &value)) }
    }
    card
}

/// The same for the same action, however the model goes about it and whatever it calls it.
pub fn identity(action: &Action, card: &Card) -> Option<String> {
    let page = &action.url[..url::Position::AfterPath];
    Some(match (action.what, action.link()) {
        (What::Move | What::Hover | What::Input(Gesture::Move, _), _) => return None,
        (What::Open { .. }, _) => action.url.to_string(),
        (What::Input(Gesture::Upload(files), _), _) => format!("{} {files}", card.site),
        (_, Some(to)) => to.to_string(),
        (What::Input(Gesture::Type(text) | Gesture::Choose(text), scene), _) => {
            format!("{page} {:?}", (&scene.name, text, &scene.facts))
        }
        (What::Input(Gesture::Click, scene), _) if scene.field.is_some() => return None,
        (What::Input(_, scene), _) => {
            let values: Vec<_> =
                scene.filled().filter(|field| field.holds != Holds::Hidden).map(|field| &field.value).collect();
            format!("{page} {:?}", (&card.object, &card.facts, values))
        }
        (What::Accept { .. }, _) => format!("{page} {:?}", (&card.object, &card.values)),
    })
}
