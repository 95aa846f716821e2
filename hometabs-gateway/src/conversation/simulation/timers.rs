//! Each timer by example, to the millisecond.

use super::{
    gateway::{Gateway, Phase, TIME_LIMIT},
    history::answered,
};
use crate::conversation::{
    CARD_LIFE, CardEvent, ConversationId, Effect, ErrandFailure, Event, MAX_WORKERS, MINUTE, Message, Millis, Notice,
    Prompt, SECOND, STALE_AFTER, Shape,
};

const ANA: ConversationId = chat(0);
const READY: Event = Event::WorkerReady { browser_problem: None };

#[test]
fn an_idle_worker_exits_15_minutes_after_its_last_errand() {
    let mut gateway = with_ready_worker();
    gateway.wait(14 * MINUTE);
    gateway.says(ANA, "bins", Shape::Ordinary);
    gateway.wait(5 * MINUTE);
    gateway.hears(ANA, answered());
    gateway.changes_after(15 * MINUTE, Some(Phase::Ready), None);
    assert_eq!(gateway.wake_at(), None);
}

#[test]
fn an_errand_is_cut_off_at_the_time_limit_and_its_worker_replaced() {
    let mut gateway = with_ready_worker();
    gateway.says(ANA, "bins", Shape::Ordinary);
    gateway.changes_after(TIME_LIMIT, Some(Phase::Busy), Some(Phase::Starting));
    assert!(matches!(gateway.notices()[..], [Notice::CutOff { failure: ErrandFailure::TimeLimit(_), .. }]));
}

#[test]
fn a_card_stops_the_errands_clock_and_expires_after_ten_minutes() {
    let ask = |number| Event::Card(CardEvent::Asked { number, prompt: Prompt::Approval(Box::default()) });
    let mut gateway = with_ready_worker();
    gateway.says(ANA, "rent", Shape::Ordinary);
    gateway.wait(TIME_LIMIT - MINUTE);
    gateway.hears(ANA, ask(1));
    gateway.wait(CARD_LIFE - 1);
    gateway.hears(ANA, Event::Card(CardEvent::Withdrawn { number: 1 }));
    gateway.wait(MINUTE - 1);
    gateway.hears(ANA, ask(2));
    gateway.changes_after(CARD_LIFE, Some(Phase::Busy), Some(Phase::Starting));
    assert!(matches!(gateway.notices()[..], [Notice::CutOff { failure: ErrandFailure::Unanswered, .. }]));
}

#[test]
fn a_code_is_waited_for_ten_minutes_and_a_hand_over_for_ten_after_each_move() {
    use hometabs_proto::{handover::Need, worker::Secret};

    use crate::conversation::handover::{HandoverEvent, Input};

    let code = Need::Code { site: String::new(), field: String::new(), facts: Vec::new(), length: None };
    let wait = Need::Wait { site: String::new(), reason: String::new() };
    for (need, moves, silence) in [(code, 0, ErrandFailure::NoCode), (wait, 3, ErrandFailure::NotDone)] {
        let mut gateway = with_ready_worker();
        gateway.says(ANA, "rent", Shape::Ordinary);
        gateway.hears(ANA, Event::Card(CardEvent::Asked { number: 1, prompt: Prompt::Handover(need) }));
        let (_, card) = gateway.ledger.journal.cards[0];
        for _ in 0..moves {
            gateway.wait(CARD_LIFE - 1);
            let input = Input::Move(Secret("3".to_owned()));
            gateway.hears(ANA, Event::Card(CardEvent::Handover(HandoverEvent::Heard { card, input })));
        }
        gateway.changes_after(CARD_LIFE, Some(Phase::Busy), Some(Phase::Starting));
        assert!(matches!(&gateway.notices()[..], [Notice::CutOff { failure, .. }] if *failure == silence));
    }
}

#[test]
fn setting_the_clock_back_does_not_lengthen_the_time_limit() {
    let mut gateway = with_ready_worker();
    gateway.says(ANA, "bins", Shape::Ordinary);
    gateway.wait(MINUTE);
    gateway.jump(-60 * MINUTE);
    gateway.changes_after(TIME_LIMIT - MINUTE, Some(Phase::Busy), Some(Phase::Starting));
}

#[test]
fn a_short_sleep_counts_as_work() {
    let mut gateway = with_ready_worker();
    gateway.says(ANA, "bins", Shape::Ordinary);
    gateway.jump(STALE_AFTER);
    gateway.changes_after(TIME_LIMIT - STALE_AFTER, Some(Phase::Busy), Some(Phase::Starting));
}

#[test]
fn after_a_long_sleep_nothing_goes_on_unasked() {
    let mut gateway = with_ready_worker();
    gateway.says(ANA, "bins", Shape::Ordinary);
    gateway.says(ANA, "rent", Shape::Ordinary);
    gateway.jump(STALE_AFTER + 1);
    assert_eq!(gateway.phase(ANA), None);
    gateway.polled(false);
    gateway.finish_round();
    gateway.hears(ANA, READY);
    let notices = gateway.notices();
    let [Notice::Queued { .. }, Notice::CutOff { failure, .. }, Notice::Backlog { summaries, .. }] = &notices[..]
    else {
        panic!("{notices:?}");
    };
    assert_eq!((failure, &summaries[..]), (&ErrandFailure::Slept, &["rent".to_owned()][..]));
    assert_eq!(gateway.prompts(), ["bins"]);
}

#[test]
fn a_worker_that_takes_a_minute_to_start_is_tried_once_more() {
    let mut gateway = with_no_worker();
    gateway.says(ANA, "bins", Shape::Ordinary);
    gateway.changes_after(2 * MINUTE, Some(Phase::Starting), None);
    assert!(matches!(gateway.notices()[..], [Notice::NotStarted { failure: ErrandFailure::WorkerFrozen, .. }]));
}

#[test]
fn a_worker_that_fails_to_start_after_a_crash_does_not_cost_a_second_request() {
    let mut gateway = with_ready_worker();
    gateway.hears(ANA, Event::WorkerLost(ErrandFailure::WorkerCrashed));
    gateway.says(ANA, "bins", Shape::Ordinary);
    gateway.hears(ANA, Event::WorkerLost(ErrandFailure::WorkerCrashed));
    gateway.wait(SECOND);
    gateway.hears(ANA, READY);
    assert_eq!((gateway.prompts(), gateway.notices()), (vec!["bins".to_owned()], Vec::new()));
}

#[test]
fn crashes_in_a_row_back_off_until_an_errand_is_answered() {
    let crash = |gateway: &mut Gateway| {
        gateway.hears(ANA, Event::WorkerLost(ErrandFailure::WorkerCrashed));
        gateway.says(ANA, &format!("bins at {}", gateway.now), Shape::Ordinary);
    };
    let mut gateway = with_ready_worker();
    crash(&mut gateway);
    for wait in [500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000] {
        gateway.hears(ANA, READY);
        crash(&mut gateway);
        gateway.changes_after(wait, None, Some(Phase::Starting));
    }
    gateway.hears(ANA, READY);
    gateway.hears(ANA, answered());
    crash(&mut gateway);
    assert_eq!(gateway.phase(ANA), Some(Phase::Starting));
}

#[test]
fn at_the_cap_the_idlest_worker_makes_room() {
    let mut gateway = with_all_workers_busy();
    for index in [2, 0, 1] {
        gateway.wait(SECOND);
        gateway.hears(chat(index), answered());
    }
    gateway.says(chat(9), "rent", Shape::Ordinary);
    assert_eq!(gateway.workers.keys().map(|id| id.chat).collect::<Vec<_>>(), [0, 1, 3, 9]);
    assert_eq!(gateway.notices(), []);
}

#[test]
fn past_the_cap_an_errand_waits_and_says_so_once() {
    let mut gateway = with_all_workers_busy();
    gateway.says(chat(9), "rent", Shape::Ordinary);
    gateway.wait(3 * MINUTE);
    assert_eq!((gateway.phase(chat(9)), gateway.notices()), (None, vec![Notice::WaitingForWorker]));
    gateway.hears(ANA, answered());
    assert_eq!((gateway.phase(ANA), gateway.phase(chat(9))), (None, Some(Phase::Starting)));
}

#[test]
fn a_long_paste_waits_two_seconds_for_its_next_part() {
    let mut gateway = with_ready_worker();
    gateway.says(ANA, "plum", Shape::NearLimit { full: true });
    gateway.wait(2 * SECOND - 1);
    gateway.says(ANA, "ber", Shape::NearLimit { full: false });
    gateway.changes_after(2 * SECOND, Some(Phase::Ready), Some(Phase::Busy));
    assert_eq!(gateway.prompts(), ["plumber"]);
}

#[test]
fn a_short_last_part_ends_the_wait() {
    let mut gateway = with_ready_worker();
    gateway.says(ANA, "first", Shape::NearLimit { full: false });
    gateway.wait(800);
    gateway.says(ANA, "last", Shape::Ordinary);
    assert_eq!(gateway.prompts(), ["first\nlast"]);
}

#[test]
fn an_album_is_one_errand() {
    let mut gateway = with_ready_worker();
    for caption in ["front", "back", "side"] {
        gateway.wait(SECOND);
        gateway.says(ANA, caption, Shape::Album { group: "1".to_owned(), forwarded: false });
    }
    gateway.changes_after(1500, Some(Phase::Ready), Some(Phase::Busy));
    assert_eq!(gateway.prompts(), ["front\n\nback\n\nside"]);
}

const fn chat(chat: i64) -> ConversationId {
    ConversationId::new(chat, None)
}

fn with_no_worker() -> Gateway {
    let mut gateway = Gateway::start(&[]);
    gateway.polled(false);
    gateway.finish_round();
    gateway
}

fn with_ready_worker() -> Gateway {
    let mut gateway = Gateway::start(&[ANA]);
    gateway.polled(false);
    gateway.finish_round();
    gateway.hears(ANA, READY);
    gateway
}

fn with_all_workers_busy() -> Gateway {
    let mut gateway = with_no_worker();
    for id in (0..).map(chat).take(MAX_WORKERS) {
        gateway.says(id, "bins", Shape::Ordinary);
        gateway.hears(id, READY);
    }
    gateway
}

impl Gateway {
    fn hears(&mut self, id: ConversationId, event: Event) {
        self.handle(id, event);
        self.finish_round();
    }

    fn says(&mut self, id: ConversationId, text: &str, shape: Shape) {
        let (prompt, summary) = (text.to_owned(), text.to_owned());
        self.hears(
            id,
            Event::Message(Message { id: 1, sender: 1, sent_at: self.now, prompt, summary, shape, files: Vec::new() }),
        );
    }

    fn jump(&mut self, by: Millis) {
        self.now += by;
        self.finish_round();
    }

    /// Ana's worker goes from one phase to the other after exactly `span`.
    #[track_caller]
    fn changes_after(&mut self, span: Millis, from: Option<Phase>, to: Option<Phase>) {
        self.wait(span - 1);
        assert_eq!(self.phase(ANA), from);
        self.wait(1);
        assert_eq!(self.phase(ANA), to);
    }

    fn effects(&self) -> impl Iterator<Item = Effect> {
        self.ledger.entries.iter().flat_map(|entry| &entry.effects).map(|(_, effect)| effect.clone())
    }

    fn notices(&self) -> Vec<Notice> {
        self.effects().filter_map(|effect| if let Effect::Say(notice) = effect { Some(notice) } else { None }).collect()
    }

    fn prompts(&self) -> Vec<String> {
        self.effects().filter_map(|it| if let Effect::Run { prompt, .. } = it { Some(prompt) } else { None }).collect()
    }
}
