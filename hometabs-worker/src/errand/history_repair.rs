//! What to do when the API rejects a conversation's history. Pure.
//!
//! The history is rewound to the last answer, and failing that set aside. If even an empty one is rejected, the
//! fault lies with the request or the account, and the conversation is put back.

use hometabs_proto::worker::{Bookmark, Repair};
use uuid::Uuid;

#[derive(Debug, PartialEq)]
pub struct Remedy {
    pub bookmark: Bookmark,
    /// What the user is to be told, unless a later remedy replaces it.
    pub repair: Option<Repair>,
    pub retry: bool,
}

/// `before` is the bookmark at the errand's start, and `tried` the repair that the rejected request already had.
pub fn remedy(before: Bookmark, now: Bookmark, tried: Option<Repair>, acted: bool, new_session: Uuid) -> Remedy {
    let rewound = |bookmark: Bookmark| bookmark.last_good.map(|_| Bookmark { rewind: true, ..bookmark });
    let afresh = empty(new_session);
    // Running the request again would repeat its steps, so after any step that is the user's call.
    let retry = !acted;
    match (tried, rewound(now)) {
        (Some(Repair::StartedAfresh), _) if !acted => {
            // A history without an answer in it has no point to go back to.
            let lost = before.last_good.is_none() && before.weight > 0;
            Remedy { bookmark: rewound(before).unwrap_or(afresh), repair: tried.filter(|_| lost), retry: false }
        }
        (None, Some(bookmark)) => Remedy { bookmark, repair: Some(Repair::Rewound), retry },
        (Some(Repair::Rewound), Some(bookmark)) if acted => Remedy { bookmark, repair: tried, retry },
        _ => Remedy { bookmark: afresh, repair: Some(Repair::StartedAfresh), retry },
    }
}

pub fn empty(session: Uuid) -> Bookmark {
    Bookmark { session, last_good: None, rewind: false, weight: 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: Bookmark =
        Bookmark { session: Uuid::from_u128(1), last_good: Some(Uuid::from_u128(2)), rewind: false, weight: 9 };
    const NEW: Uuid = Uuid::from_u128(3);

    #[test]
    fn rewinds_then_starts_afresh_then_puts_the_conversation_back() {
        let first = remedy(OLD, OLD, None, false, NEW);
        assert_eq!((first.bookmark.session, first.bookmark.rewind, first.retry), (OLD.session, true, true));
        let second = remedy(OLD, OLD, first.repair, false, NEW);
        assert_eq!(second, Remedy { bookmark: empty(NEW), repair: Some(Repair::StartedAfresh), retry: true });
        let third = remedy(OLD, second.bookmark, second.repair, false, NEW);
        assert_eq!(third, Remedy { bookmark: first.bookmark, repair: None, retry: false });
    }

    #[test]
    fn a_history_that_cannot_be_put_back_is_not_lost_in_silence() {
        let unanswered = Bookmark { last_good: None, ..OLD };
        let last = remedy(unanswered, empty(NEW), Some(Repair::StartedAfresh), false, NEW);
        assert_eq!((last.repair, last.retry), (Some(Repair::StartedAfresh), false));
    }

    #[test]
    fn never_retries_an_errand_that_has_acted() {
        for tried in [None, Some(Repair::Rewound), Some(Repair::StartedAfresh)] {
            for now in [OLD, empty(NEW)] {
                assert!(!remedy(OLD, now, tried, true, NEW).retry);
            }
        }
    }
}
