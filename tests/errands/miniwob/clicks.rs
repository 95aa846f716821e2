//! Buttons, boxes, menus, tabs, trees, dialogs and icons.

use super::task::{Task, between};
use crate::scripts::typed::controls;

super::tasks!(
    click_button,
    click_checkboxes_large,
    click_collapsible_2,
    click_dialog_2,
    click_link,
    click_menu,
    click_option,
    click_pie,
    click_tab_2,
    email_inbox_reply,
    email_inbox_delete,
    find_greatest,
    navigate_tree,
    phone_book,
    search_engine,
    social_media,
);

async fn click_button(task: &mut Task) {
    let button = task.reference("button", &task.quoted(0));
    task.click(&button).await;
}

async fn click_checkboxes_large(task: &mut Task) {
    let names = task.between("Select ", " and click");
    let boxes: Vec<_> = names.split(", ").map(|name| task.reference("checkbox", name)).collect();
    task.submit(&boxes.iter().map(|target| ["check", target, ""]).collect::<Vec<_>>()).await;
}

async fn click_collapsible_2(task: &mut Task) {
    open_each_until_the_link_shows(task, "tab").await;
}

async fn click_tab_2(task: &mut Task) {
    open_each_until_the_link_shows(task, "link").await;
}

async fn open_each_until_the_link_shows(task: &mut Task, role: &str) {
    let (link, mut sections) = (task.quoted(0), task.all(role).into_iter());
    loop {
        match task.named("clickable", &link) {
            Some(link) => return task.click(&link).await,
            None => task.click(&sections.next().expect("a section with the link").reference).await,
        }
    }
}

async fn click_dialog_2(task: &mut Task) {
    let label = task.quoted(0);
    task.click(if label == "x" { "Close" } else { &label }).await;
}

async fn click_link(task: &mut Task) {
    let link = task.reference("clickable", &task.quoted(0));
    task.click(&link).await;
}

/// Submenus open on hover, and their items have no refs until then.
async fn click_menu(task: &mut Task) {
    let path = task.instruction.trim_start_matches("Select ").to_owned();
    let mut steps: Vec<_> = path.split('>').map(|item| ["hover", item, ""]).collect();
    steps.last_mut().expect("an item")[0] = "click";
    task.steps(&steps).await;
}

async fn click_option(task: &mut Task) {
    let option = task.reference("radio", &task.between("Select ", " and click"));
    task.submit(&[["check", &option, ""]]).await;
}

/// An animated menu in SVG.
async fn click_pie(task: &mut Task) {
    let item = task.quoted(0);
    task.click("+").await;
    click_words(task, &item).await;
}

/// Words that do not look clickable are in the instruction too. The tool then refuses, and offers a ref for each.
async fn click_words(task: &mut Task, words: &str) {
    let said = task.tools.try_act(&[["click", words, ""]]).await;
    if said.failed {
        let offered = controls(&said.fails("Several controls").text);
        task.click(&offered.iter().rfind(|control| control.name == words).expect("a choice").reference).await;
    }
}

async fn open_the_email(task: &mut Task) {
    let email = task.reference("clickable", &format!("{} ", task.between("email by ", " and ")));
    task.click(&email).await;
}

async fn email_inbox_reply(task: &mut Task) {
    open_the_email(task).await;
    task.click("Reply").await;
    let (field, text) = (task.nth("textbox", 0), task.quoted(0));
    task.steps(&[["type", &field, &text], ["click", "send-reply", ""]]).await;
}

async fn email_inbox_delete(task: &mut Task) {
    open_the_email(task).await;
    task.click("trash").await;
}

async fn find_greatest(task: &mut Task) {
    let cards = task.all("clickable").into_iter();
    let greatest = cards.max_by_key(|card| card.name.parse::<u32>().expect("a number")).expect("cards");
    task.submit(&[["click", &greatest.reference, ""]]).await;
}

async fn navigate_tree(task: &mut Task) {
    let (wanted, mut opened) = (task.quoted(0), Vec::new());
    while task.named("clickable", &wanted).is_none() {
        let mut togglers = task.all("clickable").into_iter().filter(|control| control.name.contains("hitarea"));
        let next = togglers.find(|toggler| !opened.contains(&toggler.reference)).expect("a closed folder");
        task.click(&next.reference).await;
        opened.push(next.reference);
        task.look().await;
    }
    task.click(&wanted).await;
}

async fn phone_book(task: &mut Task) {
    let heading = format!("# {}\n", task.between("Find ", " in the"));
    while !task.seen.contains(&heading) {
        task.click(">").await;
    }
    let wanted = ["phone", "email", "address"].iter().position(|detail| task.instruction.contains(detail));
    let detail = task.nth("clickable", wanted.expect("a detail"));
    task.click(&detail).await;
}

async fn search_engine(task: &mut Task) {
    let place = crate::scripts::numbers(&task.between("click the ", " search"))[0] as usize - 1;
    let (field, words) = (task.nth("textbox", 0), task.quoted(0));
    task.steps(&[["type", &field, &words], ["click", "Search", ""]]).await;
    if place >= 3 {
        task.click(&(place / 3 + 1).to_string()).await;
    }
    let result = task.nth("link", place % 3);
    task.click(&result).await;
}

/// Icons that only a style sheet draws, and that look clickable only under the pointer.
async fn social_media(task: &mut Task) {
    let (user, action) = (task.between("user ", ","), task.quoted(0));
    let in_menu = !["Reply", "Retweet", "Like"].contains(&&*action);
    let icon = if in_menu { "more".to_owned() } else { action.to_lowercase() };
    let post = task.seen.rsplit_once(&format!("{user}\n")).expect("the user's post").1;
    let icon = between(post, &format!("\"{icon}\" ["), "]").to_owned();
    // Its picture is swapped under the pointer, and it has no size until the new one has loaded.
    task.steps(&[["hover", &icon, ""], ["click", &icon, ""]]).await;
    if in_menu {
        click_words(task, &if ["Mute", "Block"].contains(&&*action) { format!("{action} {user}") } else { action })
            .await;
    }
}
