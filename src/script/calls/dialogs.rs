//! Messages, questions, events, and the ways in which a script ends.

use crate::error::{Error, Result};
use crate::script::golly::ABORT;
use crate::script::value::Args;
use crate::script::{Ending, Golly, Hint, Question};
use web_time::{Duration, Instant};

/// How long a sleeping script goes without looking for a request to stop.
const NAP: Duration = Duration::from_millis(20);
/// A script that only waits for an event rests for a moment each time that it has asked so often.
const POLLS_BETWEEN_RESTS: u64 = 256;
const REST: Duration = Duration::from_millis(1);
/// The names of keys that `getkey` gives as characters.
const NAMED_KEYS: [(&str, &str); 8] = [
    ("space", " "),
    ("return", "\r"),
    ("tab", "\t"),
    ("delete", "\x08"),
    ("left", "\x1c"),
    ("right", "\x1d"),
    ("up", "\x1e"),
    ("down", "\x1f"),
];

impl Golly {
    pub(super) fn show(&mut self, args: Args) -> Result<()> {
        self.hint(Hint::Status(args.text(0)?))
    }

    pub(super) fn error(&mut self, args: Args) -> Result<()> {
        self.hint(Hint::Complaint(args.text(0)?))
    }

    pub(super) fn settitle(&mut self, args: Args) -> Result<()> {
        self.hint(Hint::Title(args.text(0)?))
    }

    /// Cancelling stops the script.
    pub(in crate::script) fn insist(&mut self, question: Question) -> Result<String> {
        self.ask(question)?.ok_or_else(|| self.stop())
    }

    pub(super) fn note(&mut self, args: Args) -> Result<()> {
        self.insist(Question::Note { text: args.text(0)?, is_warning: false, can_cancel: args.flag_or(1, true) })
            .map(drop)
    }

    pub(super) fn warn(&mut self, args: Args) -> Result<()> {
        self.insist(Question::Note { text: args.text(0)?, is_warning: true, can_cancel: args.flag_or(1, true) })
            .map(drop)
    }

    pub(super) fn getstring(&mut self, args: Args) -> Result<String> {
        self.insist(Question::Text {
            prompt: args.text(0)?,
            initial: args.text_or(1, "")?,
            title: args.text_or(2, "")?,
        })
    }

    pub(super) fn savechanges(&mut self, args: Args) -> Result<String> {
        Ok(self.ask(Question::SaveChanges { query: args.text(0)?, text: args.text(1)? })?.unwrap_or("cancel".into()))
    }

    fn choose_path(&mut self, args: Args, title: &str, must_exist: bool) -> Result<String> {
        let title = args.text_or(0, title)?;
        let folder = self.path_of(&args.text_or(2, "")?);
        let path =
            self.ask(Question::Path { title, folder, name: args.text_or(3, "")?, must_exist })?.unwrap_or_default();
        if must_exist && !path.is_empty() && !std::path::Path::new(&path).exists() {
            return Err(args.error(&format!("{path} does not exist.")));
        }
        Ok(path)
    }

    pub(super) fn opendialog(&mut self, args: Args) -> Result<String> {
        let path = self.choose_path(args, "Choose a file", args.flag_or(4, true))?;
        let is_folder = args.text_or(1, "")? == "dir" && !path.is_empty();
        Ok(if is_folder { super::files::with_separator(path.as_ref()) } else { path })
    }

    pub(super) fn savedialog(&mut self, args: Args) -> Result<String> {
        self.choose_path(args, "Choose a save location and filename", false)
    }

    pub(super) fn getevent(&mut self, args: Args) -> Result<String> {
        let listens = args.flag_or(0, true);
        if std::mem::replace(&mut self.listens, listens) != listens {
            // The first call has nothing to give, and scripts count on that.
            return self.hint(Hint::Listens(listens)).map(|()| String::new());
        } else if !listens {
            return Ok(String::new());
        }
        let has_worked = std::mem::take(&mut self.has_worked);
        let event = self.frontend.next_event(has_worked)?;
        self.idle_polls = if has_worked || event.is_some() { 0 } else { self.idle_polls + 1 };
        if self.idle_polls == POLLS_BETWEEN_RESTS {
            self.idle_polls = 0;
            std::thread::sleep(REST);
        }
        Ok(event.unwrap_or_default())
    }

    pub(super) fn doevent(&mut self, args: Args) -> Result<()> {
        let event = args.text(0)?;
        if event.is_empty() { Ok(()) } else { self.hint(Hint::Event(event)) }
    }

    /// Older scripts take keys as single characters.
    pub(super) fn getkey(&mut self, args: Args) -> Result<String> {
        let event = self.getevent(Args { values: &[], ..args })?;
        let ["key", name, modifiers] = event.split(' ').collect::<Vec<_>>()[..] else { return Ok(String::new()) };
        Ok(match NAMED_KEYS.into_iter().find(|(own, _)| *own == name) {
            Some((_, character)) => character.into(),
            None if name.len() > 1 => String::new(),
            None if modifiers == "shift" => name.to_uppercase(),
            None => name.into(),
        })
    }

    pub(super) fn dokey(&mut self, args: Args) -> Result<()> {
        let key = args.text(0)?;
        let name = NAMED_KEYS.into_iter().find(|(_, own)| *own == key).map_or(&*key, |(name, _)| name);
        if key.is_empty() { Ok(()) } else { self.hint(Hint::Event(format!("key {name} none"))) }
    }

    pub(super) fn getxy(&mut self, _: Args) -> Result<String> {
        Ok(self.frontend.surroundings().pointer.map(|cell| format!("{} {}", cell.x, cell.y)).unwrap_or_default())
    }

    pub(super) fn sleep(&mut self, args: Args) -> Result<()> {
        let end = Instant::now() + Duration::from_millis(args.int(0)?.max(0) as u64);
        while Instant::now() < end {
            std::thread::sleep(NAP.min(end.saturating_duration_since(Instant::now())));
            self.poll_fully()?;
        }
        Ok(())
    }

    pub(super) fn millisecs(&mut self, _: Args) -> Result<f64> {
        Ok(self.began.elapsed().as_secs_f64() * 1000.0)
    }

    pub(super) fn os(&mut self, _: Args) -> Result<&'static str> {
        Ok(match std::env::consts::OS {
            "windows" => "Windows",
            "macos" => "Mac",
            _ => "Linux",
        })
    }

    pub(super) fn check(&mut self, args: Args) -> Result<()> {
        self.checks = args.flag_or(0, true);
        Ok(())
    }

    /// `continue`. An error that the script has caught is still how it ends.
    pub(super) fn carry_on(&mut self, args: Args) -> Result<()> {
        let message = args.text_or(0, "")?;
        self.is_aborting = false;
        if !message.is_empty() && !message.contains(ABORT) {
            self.ending = Some(Ending::Failed(Error::failed(message)));
        }
        Ok(())
    }

    pub(super) fn exit(&mut self, args: Args) -> Result<()> {
        let message = args.text_or(0, "")?;
        Err(self.abort(if message.is_empty() { Ending::Finished } else { Ending::Exited(message) }))
    }

    pub(super) fn overlay(&mut self, args: Args) -> Result<()> {
        Err(args.error("vastlife has no overlay."))
    }

    pub(super) fn sound(&mut self, args: Args) -> Result<()> {
        Err(args.error("vastlife has no sound."))
    }

    pub(super) fn help(&mut self, args: Args) -> Result<()> {
        self.hint(Hint::Status(format!("The script's help is in {}", self.path_of(&args.text(0)?).display())))
    }
}
