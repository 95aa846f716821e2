//! `/help`, `/commands`, and the form of one command.

#[derive(Clone, Copy)]
pub struct Usage {
    pub name: &'static str,
    pub about: &'static str,
    /// The argument: `<needed>` or `[optional]`.
    pub form: &'static str,
    pub example: &'static str,
    /// In Telegram's menu and in `/help`, which stay short. The rest are only in `/commands`.
    pub in_menu: bool,
}

impl Usage {
    /// `lead`, and then the form and an example if there is an argument.
    pub fn after(&self, lead: &str) -> String {
        match self.form {
            "" => lead.to_owned(),
            _ => format!("{lead}\n\nForm: {}\nExample: /{} {}", self.line(), self.name, self.example),
        }
    }

    fn line(&self) -> String {
        format!("/{} {}", self.name, self.form).trim_end().to_owned()
    }
}

pub fn short<'a>(all: impl Iterator<Item = &'a Usage>) -> String {
    let listed = all.filter(|usage| usage.in_menu && usage.name != "start");
    let lines: String = listed.map(|usage| format!("\n/{} — {}", usage.name, usage.about)).collect();
    format!(
        "I run errands in the browser on your computer. Tell me what you need, such as “Open example.com and tell \
         me the heading”.\n{lines}"
    )
}

pub fn full<'a>(all: impl Iterator<Item = &'a Usage>) -> String {
    all.map(|usage| format!("{} — {}", usage.line(), usage.about)).collect::<Vec<_>>().join("\n")
}
