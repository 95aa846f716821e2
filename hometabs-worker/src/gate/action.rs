//! A step as the gate sees it.

use hometabs_proto::chrome::Input;
use url::Url;

use super::{scene::Scene, site::Site};

#[derive(Debug, Clone, Copy)]
pub struct Action<'a> {
    /// The document that it acts on, or the address that it opens.
    pub url: &'a Url,
    /// In our words, for the card: "Click".
    pub verb: &'a str,
    pub what: What<'a>,
}

#[derive(Debug, Clone, Copy)]
pub enum What<'a> {
    /// `linked`: the current page has a link to it.
    Open {
        linked: bool,
    },
    Hover,
    /// Scrolling, going back, dismissing a dialog or closing a tab.
    Move,
    Accept {
        question: &'a str,
        reply: &'a str,
    },
    Input(Gesture<'a>, &'a Scene),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gesture<'a> {
    /// Also Space on a control.
    Click,
    Enter,
    /// A drag with the name of where it ends, a right click, or keys that mean what the page wants them to.
    Other(&'a str),
    /// Sets a list, a box or a slider. The text is the option, if it is known.
    Choose(&'a str),
    Type(&'a str),
    /// Attaches the files that the text describes, with `|` between them.
    Upload(&'a str),
    /// Keys that move the focus or the view.
    Move,
}

impl Action<'_> {
    pub fn site(&self) -> Site {
        Site::of(self.url)
    }

    pub fn scene(&self) -> Option<&Scene> {
        if let What::Input(_, scene) = self.what { Some(scene) } else { None }
    }

    /// The link that it follows.
    pub fn link(&self) -> Option<Url> {
        let What::Input(Gesture::Click | Gesture::Enter, scene) = self.what else { return None };
        Url::parse(&scene.link.as_ref()?.url).ok()
    }
}

impl Gesture<'_> {
    /// What one key does where the focus is.
    pub fn of_key(input: &Input, scene: &Scene) -> Gesture<'static> {
        let Input::Key { key, held } = input else { return Gesture::Type("") };
        let shortcut = held.iter().any(|name| name != "Shift");
        let moves = key.starts_with("Arrow") || key.starts_with("Page") || key == "Home" || key == "End";
        let chooses =
            matches!(&*scene.role, "combobox" | "radio" | "slider" | "spinbutton" | "option" | "menuitemradio");
        match &**key {
            "Enter" => Gesture::Enter,
            "Tab" | "Escape" if !shortcut => Gesture::Move,
            "a" | "c" | "x" | "z" | "Backspace" | "Delete"
                if scene.field.is_some() && held.iter().all(|name| name != "Alt") =>
            {
                Gesture::Type("")
            }
            _ if scene.field.is_some() && (moves || !shortcut) => Gesture::Type(""),
            " " => Gesture::Click,
            "Delete" | "Backspace" => Gesture::Other("Delete"),
            _ if shortcut => Gesture::Other(""),
            _ if chooses => Gesture::Choose(""),
            _ if moves => Gesture::Move,
            _ => Gesture::Other(""),
        }
    }
}

/// How many of the keys can be judged as one. After any other key, the focus may be on something else.
pub fn run_of_keys(keys: &[Input], scene: &Scene) -> usize {
    let is_tab = |input: &Input| matches!(input, Input::Key { key, .. } if key == "Tab");
    let joins = |pair: &&[Input]| {
        let gesture = Gesture::of_key(&pair[0], scene);
        let repeatable = matches!(gesture, Gesture::Type(_) | Gesture::Move | Gesture::Choose(_) | Gesture::Other(""));
        let escapes = matches!(&pair[0], Input::Key { key, .. } if key == "Escape");
        repeatable && !escapes && gesture == Gesture::of_key(&pair[1], scene) && (!is_tab(&pair[0]) || is_tab(&pair[1]))
    };
    keys.len().min(1 + keys.windows(2).take_while(joins).count())
}
