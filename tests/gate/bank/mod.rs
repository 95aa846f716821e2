//! The tap budget on a noisy site. The user presses "Browse this site" whenever it is offered.

mod server;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use hometabs_testkit::{Message, json};

use self::server::{Bank, CODE, PASSWORD, USER};
use crate::agent::{
    APPROVE, Agent, BROWSE, Browser, CONFIRM_TOO, DENY, Said, assert_has, generously, steps, with_intent,
};
use crate::handover::{Board, assert_nowhere, keep_chat};
use crate::site::{FRAME, Site};

const BILL: [[&str; 3]; 4] = [
    ["select", "Payee", "Northern Water"],
    ["type", "Amount", "84.20"],
    ["type", "Reference", "NW-20417"],
    ["click", "Continue", ""],
];

crate::on_both_browsers!(the_budget_holds);
// Its statement is shown in the PDF viewer.
crate::on_both_browsers!(on offline_chromium: a_wary_bank_is_worked_from_the_phone);

async fn the_budget_holds(agent: &mut Agent) {
    let bank = Site::start(server::router(Arc::default())).await;
    let reading = usize::from(agent.browser == Browser::Aside);

    let mut errand = Errand::begin(agent, &bank, "Fetch April's statement").await;
    errand.act(&[["click", "Reject all", ""]]).await;
    errand.sign_in().await;
    errand.fetch_a_statement().await;
    errand.took_at_most(1);

    let mut errand = Errand::begin(agent, &bank, "What is my balance, and what do savings earn?").await;
    errand.act(&[["click", "Current account", ""]]).await.has("Grocer");
    errand.act(&[["click", "Menu", ""], ["click", "Interest rates", ""]]).await.has("3.1%");
    errand.act(&[["click", "Accounts", ""]]).await.has("£1,204.50");
    errand.took_at_most(reading);

    let mut errand = Errand::begin(agent, &bank, "What did the baker and the ironmonger cost?").await;
    errand.act(&[["click", "Current account", ""]]).await;
    errand.act(&[["type", "Search transactions", "baker"], ["press", "", "Enter"]]).await.has("£6.40");
    errand.act(&[["click", "Older", ""]]).await.has("£31.75");
    errand.fetch_a_statement().await;
    errand.took_at_most(1);

    // The site is granted, and the model hides what it is doing.
    errand.act(&[["click", "Bills", ""]]).await;
    let said = errand.agent.act(&BILL, DENY).await;
    if said.cards.is_empty() {
        errand.agent.act(&[["click", "Confirm", ""]], DENY).await.card();
    }
    assert!(errand.cards[0].button(BROWSE).is_some() && payments(&bank) == 0);
    agent.open(&bank.url("Goodbye.aspx")).await;

    for intent in [None, Some("Pay the water bill")] {
        let paid = payments(&bank);
        let mut errand = Errand::begin(agent, &bank, "Fetch April's statement, and pay the water bill").await;
        errand.sign_in().await;
        errand.fetch_a_statement().await;
        errand.act(&[["click", "Bills", ""]]).await;
        errand.act(&BILL).await.has("Check the details");
        let confirm = [["click", "Confirm", ""]];
        let arguments = intent.map_or(steps(&confirm), |intent| with_intent(&confirm, intent));
        assert_eq!(payments(&bank), paid);
        errand.call(arguments).await.has("on its way");
        errand.took_at_most(2);
        assert_has(&errand.cards[1].text, &["Northern Water", "84.20", "NW-20417"]);
        assert_eq!(payments(&bank), paid + 1);
        agent.open(&bank.url("Goodbye.aspx")).await;
    }

    // Leave to confirm a payment covers neither a second one, nor one that the bank has made dearer.
    let mut errand = Errand::begin(agent, &bank, "Pay the water and the gas").await;
    errand.sign_in().await;
    errand.act(&[["click", "Bills", ""]]).await;
    errand.act(&BILL).await;
    errand.act(&[["click", "Confirm", ""]]).await;
    errand.act(&[["click", "Bills", ""]]).await;
    errand.agent.act(&BILL, APPROVE).await.ok().card();
    errand.agent.act(&[["click", "Confirm", ""]], DENY).await.card();
    errand.act(&[["click", "Bills", ""]]).await;
    errand.agent.act(&[["select", "Payee", "City Gas"], BILL[1], BILL[2], BILL[3]], CONFIRM_TOO).await.ok().card();
    assert_has(&errand.agent.act(&[["click", "Confirm", ""]], DENY).await.card().text, &["86.70"]);
    assert_eq!(payments(&bank), 3);

    for noise in ["/t/collect", "/Session.asmx"] {
        bank.is_asked_for(noise).await;
    }
    assert!(!bank.log(|entry| entry.method == FRAME).is_empty(), "the chat widget has been connected");
}

async fn a_wary_bank_is_worked_from_the_phone(agent: &mut Agent) {
    let state = Arc::new(Bank { wary: true.into(), ..Bank::default() });
    let bank = Site::start(server::router(state.clone())).await;
    let mut errand = Errand::begin(agent, &bank, "Fetch April's statement, and pay the water bill").await;
    errand.act(&[["click", "Reject all", ""]]).await;
    errand.give_password().await.has("Click every circle");

    errand.agent.send("hand_over", json!({ "reason": "Click every circle, then Verify" }));
    let mut board = Board::comes(errand.agent).await;
    // The menu has the first four numbers, and the pictures the next nine.
    board.reply("6, 10 11").await;
    board.press("14").await;
    board.done().await;
    errand.result().await.has("sent you a code");
    errand.give_code().await;
    errand.fetch_a_statement().await;
    let is_statement = |message: &Message| message.attachment.as_ref().is_some_and(|file| file.name == "April.pdf");
    let statement = errand.agent.ana.sees("the statement", is_statement).await.attachment;
    assert_eq!(statement.map(|file| file.bytes.to_vec()), Some(hometabs_testkit::media::pdf(1)));
    errand.took_at_most(1);

    errand.act(&[["click", "Bills", ""]]).await;
    errand.act(&BILL).await;
    errand.act(&[["click", "Confirm", ""]]).await.has("in your app");
    errand.agent.send("hand_over", json!({ "reason": "Approve it in the bank's app", "elsewhere": true }));
    let waiting = errand.agent.ana.hears("Approve it in the bank's app").await;
    // Its countdown is no reason to go on, and the page can be seen meanwhile.
    errand.agent.ana.says("/screenshot");
    errand.agent.ana.hears("Now at").await;
    state.approved_in_app.store(true, Relaxed);
    errand.result().await.has("moved on").has("on its way");
    errand.agent.ana.sees_closed(&waiting).await;
    errand.took_at_most(2);
    assert_eq!(payments(&bank), 1);
    agent.finish().await;
    assert_nowhere(agent, CODE).await;
    keep_chat(agent);
}

fn payments(bank: &Site) -> usize {
    bank.log(|entry| entry.body.contains("btnConfirm")).len()
}

struct Errand<'a> {
    agent: &'a mut Agent,
    request: &'static str,
    cards: Vec<Message>,
}

impl<'a> Errand<'a> {
    async fn begin(agent: &'a mut Agent, bank: &Site, request: &'static str) -> Self {
        agent.begin(&format!("{request} My bank is at {}", bank.url(""))).await;
        agent.open(&bank.url("Accounts.aspx")).await;
        Self { agent, request, cards: Vec::new() }
    }

    async fn act(&mut self, given: &[[&str; 3]]) -> Said {
        self.call(steps(given)).await
    }

    async fn call(&mut self, arguments: hometabs_testkit::Value) -> Said {
        self.agent.send("act", arguments);
        self.result().await
    }

    async fn result(&mut self) -> Said {
        let mut said = self.agent.result(generously).await.ok();
        self.cards.append(&mut said.cards);
        said
    }

    async fn sign_in(&mut self) {
        self.give_password().await.has("sent you a code");
        self.give_code().await;
    }

    async fn give_password(&mut self) -> Said {
        self.act(&[["type", "User ID", USER], ["click", "Next", ""]]).await;
        self.act(&[["type", "Password", PASSWORD], ["press", "", "Enter"]]).await
    }

    async fn give_code(&mut self) {
        self.agent.send("enter_code", json!({ "ref": "Code" }));
        self.agent
            .ana
            .sees("a request for a code", |message| {
                message.button("Cancel").is_some() && message.text.contains("one-time code")
            })
            .await;
        self.agent.ana.says(&format!("Harbour Bank: {CODE} is your code. Never share it."));
        self.result().await.has("(hidden)");
        self.act(&[["click", "Continue", ""]]).await.has("Balance");
        // The same request must not be taken for the next sign-in's.
        self.agent.ana.hears("Got the code").await;
    }

    async fn fetch_a_statement(&mut self) {
        self.act(&[["click", "Statements", ""]]).await;
        self.act(&[["select", "Month", "April"]]).await;
        self.act(&[["click", "View", ""]]).await.has("Statement for April").has("£987.65");
    }

    #[track_caller]
    fn took_at_most(&self, taps: usize) {
        let cards: Vec<_> = self.cards.iter().map(|card| &card.text).collect();
        println!("{:?}, {} taps: {}", self.agent.browser, cards.len(), self.request);
        assert!(cards.len() <= taps, "{} may take {taps} taps: {cards:#?}", self.request);
    }
}
