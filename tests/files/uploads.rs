//! From the chat to a site.

use hometabs_testkit::{
    apps::{App, PASSWORD, USER},
    json,
};

use crate::{
    agent::{APPROVE, Agent, DENY, assert_has, generously, steps},
    gets,
    site::{Site, noise, pdf},
};

const NAME: &str = "Счёт май.bin";

async fn give(agent: &mut Agent, name: &str, bytes: Vec<u8>) {
    agent.finish().await;
    agent.ana.sends(agent.ana.compose_file("document", name, bytes, "Keep this"));
    agent.home.model.is_asked(name).await.answers(&format!("I have {name}"));
    agent.ana.hears(&format!("I have {name}")).await;
}

pub async fn cases(agent: &mut Agent) {
    give(agent, NAME, noise()).await;
    give(agent, "b.pdf", pdf("b")).await;
    let site = Site::start().await;
    agent.begin_at(&site.url("uploads")).await.has("accepts .pdf,.jpg");

    for control in ["Add a scan", "Add a letter", "Drop a bill here", "Add a photo", "Framed"] {
        let card = agent.raise(steps(&[["upload", control, NAME], ["wait", "", "Got"]])).await;
        assert_has(&card.text, &[NAME, "147 KB", "127.0.0.1", control]);
        assert!(site.received().is_empty());
        agent.tap(&card, APPROVE);
        agent.result(|_| panic!("a second card")).await.ok().has("Attached");
        assert!(site.received() == [(NAME.to_owned(), noise())], "through {control}");
        agent.open(&site.url("uploads")).await;
    }

    // A tap for an upload presses nothing that sends something else.
    assert!(agent.act(&[["upload", "Go on", NAME]], APPROVE).await.has("did not ask for a file").failed);
    let both = format!("{NAME}|b.pdf");
    for [control, names, advice] in [["Receipts", "../.refs", "b.pdf"], ["", "b.pdf", "Give upload a ref"]] {
        assert!(agent.act(&[["upload", control, names]], APPROVE).await.has(advice).cards.is_empty());
    }
    agent.act(&[["upload", "Add a scan", "b.pdf"]], DENY).await.has("denied");
    assert!(site.received().is_empty());

    assert_has(&agent.act(&[["upload", "Receipts", &both]], APPROVE).await.ok().card().text, &[NAME, "b.pdf"]);
    agent.act(&[["click", "Send the claim", ""]], APPROVE).await.has("Received");
    assert!(site.received() == [(NAME.to_owned(), noise()), ("b.pdf".to_owned(), pdf("b"))]);

    there_and_back_in_gitea(agent).await;
}

async fn there_and_back_in_gitea(agent: &mut Agent) {
    let Some(gitea) = App::start("gitea").await else { return };
    agent.begin_at(&gitea.url("/user/login")).await;
    let sign_in = [["type", "Username or Email Address", USER], ["type", "Password", PASSWORD], ["press", "", "Enter"]];
    agent.call("act", steps(&sign_in), generously).await.ok();
    agent.open(&gitea.url("/tester/house/_upload/main/")).await;
    let upload = [["upload", "Drop files or click here to upload.@2", NAME], ["wait", "", "Remove file"]];
    agent.act(&upload, APPROVE).await.ok();
    agent.act(&[["click", "Commit Changes", ""], ["wait", "", "README.md"]], APPROVE).await.ok();

    agent
        .freely("open", json!({"url": gitea.url(&format!("/tester/house/raw/branch/main/{NAME}"))}))
        .await
        .has("Saved");
    assert!(gets(&agent.ana, NAME).await == noise());
}
