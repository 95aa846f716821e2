//! When a schedule runs: five cron fields, read on the wall clock of the chat's zone.

use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Seconds, Year},
};
use hometabs_proto::text::one_line;
use jiff::ZonedDateTime;

use super::{local, millis};
use crate::conversation::{Millis, SECOND};

#[derive(Debug, Clone, PartialEq)]
pub struct Recurrence(String);

impl Recurrence {
    pub fn parse(text: &str) -> Result<Self, String> {
        let recurrence = Self(one_line(text));
        recurrence.cron().map(|_| recurrence)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A named time that a clock change skips runs just after the gap, and one that it repeats runs once.
    fn cron(&self) -> Result<Cron, String> {
        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
        parser.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(&self.0).map_err(|error| error.to_string())
    }

    pub fn runs_after(&self, now: &ZonedDateTime) -> impl Iterator<Item = Millis> + use<> {
        let whole_second = local(millis(now) - millis(now) % SECOND, now.time_zone());
        self.cron().map(|cron| cron.iter_after(whole_second)).into_iter().flatten().map(|time| millis(&time))
    }

    /// "At 09:00, on day 1"
    pub fn describe(&self) -> String {
        self.cron().map_or_else(|_| self.0.clone(), |cron| cron.describe().trim_end_matches('.').to_owned())
    }
}
