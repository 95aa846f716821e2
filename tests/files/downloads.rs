//! From a site to the chat.

use hometabs_testkit::json;

use crate::{
    agent::{APPROVE, Agent, Browser, generously, steps},
    folder, gets,
    site::{Site, noise, pdf},
};

pub async fn cases(agent: &mut Agent) {
    let site = Site::start().await;
    let page = site.url("downloads");
    agent.begin_at(&page).await;
    let click = async |agent: &mut Agent, name| {
        agent.open(&page).await;
        agent.call("act", steps(&[["click", name, ""]]), generously).await.ok()
    };

    let ways = [
        ("Data", "Счёт.bin", noise()),
        ("Table", "請求書.csv", "date,amount\n1 May,€12".into()),
        ("May", "May 2027.pdf", pdf("shown")),
        ("July", "tab.pdf", pdf("tab.pdf")),
        ("Popup", "popup.pdf", pdf("popup.pdf")),
        ("Frame", "framed.pdf", pdf("framed.pdf")),
        ("Embedded", "embedded.pdf", pdf("embedded.pdf")),
        ("Viewer", "Documents.pdf", pdf("fetched.pdf")),
    ];
    for (control, name, bytes) in &ways {
        click(agent, control).await.has(&format!("Saved \"{name}\""));
        assert!(gets(&agent.ana, name).await == *bytes, "{name} has other bytes");
        assert!(std::fs::read(folder(&agent.home, &agent.ana).join(name)).expect("a kept file") == *bytes);
    }
    // Aside shows no answers, so there a PDF has to be asked for a second time.
    for (control, name) in [("June", "once.pdf"), ("August", "posted.pdf")] {
        let said = click(agent, control).await;
        if agent.browser == Browser::Chrome {
            assert!(gets(&agent.ana, name).await == pdf(name));
        } else {
            said.has("not saved");
        }
    }

    click(agent, "Data").await;
    agent.freely("send_file", json!({"name": "Счёт.bin"})).await;
    agent.act(&[["save_pdf", "", "List"]], APPROVE).await.has("Saved \"List.pdf\"");
    assert!(gets(&agent.ana, "List.pdf").await.starts_with(b"%PDF"));
    let names: Vec<_> = agent.ana.messages().into_iter().filter_map(|it| Some(it.attachment?.name)).collect();
    assert_eq!(names.iter().filter(|name| *name == "Счёт.bin").count(), 1, "{names:?}");

    click(agent, "Everything").await.has("51 MB");
    let notice = agent.ana.sees("the limit", |message| message.text.contains("huge.zip")).await.text;
    assert!(notice.contains("51 MB") && notice.contains("50 MB"), "{notice}");
    assert_eq!(std::fs::metadata(notice.rsplit_once(": ").expect("a place").1).expect("the file").len(), 51 << 20);
}
