//! A link to the world on show, which has just been copied.

use super::{modal, takes_enter};
use crate::app::common::Common;
use crate::app::widgets::field;
use crate::count;
use egui::{Button, Context, Label, RichText};

/// How much of a link is shown.
const SHOWN: usize = 160;
/// Many forums and chat programs cut a longer link short.
const LONGEST_SAFE: usize = 2000;

pub struct ShareDialog {
    fragment: String,
}

impl ShareDialog {
    /// Copies the link.
    pub fn new(fragment: String, context: &Context, common: &Common) -> ShareDialog {
        let dialog = ShareDialog { fragment };
        context.copy_text(dialog.link(common));
        dialog
    }

    fn link(&self, common: &Common) -> String {
        let site = common.own_site.as_ref().unwrap_or(&common.settings.site);
        format!("{}#{}", site.trim().split('#').next().unwrap_or_default(), self.fragment)
    }

    pub(super) fn show(self, context: &Context, common: &mut Common) -> Option<Self> {
        let link = self.link(common);
        let is_open = modal(context, "The link has been copied", |ui| {
            let shown: String = link.chars().take(SHOWN).chain((link.len() > SHOWN).then_some('…')).collect();
            let mut text = egui::text::LayoutJob::default();
            RichText::new(shown).monospace().append_to(&mut text, ui.style(), Default::default(), egui::Align::Min);
            text.wrap.break_anywhere = true;
            ui.add(Label::new(text).wrap());
            if link.len() > LONGEST_SAFE {
                let length = count::grouped(link.len());
                ui.weak(format!("It has {length} characters, and some programs cut so long a link short."));
            }
            if common.own_site.is_none() {
                ui.horizontal(|ui| field(ui, "Address of the page", &mut common.settings.site, f32::INFINITY));
                ui.label(RichText::new("Any vastlife window opens the link too, when it is pasted.").small().weak());
            }
            let row = ui.horizontal(|ui| {
                let is_done = ui.add(Button::new("Done").selected(true)).clicked() || takes_enter(ui);
                let is_asked_for = ui.button("Copy again").clicked();
                if is_asked_for || (is_done && common.own_site.is_none()) {
                    context.copy_text(self.link(common));
                }
                !is_done
            });
            row.inner
        })?;
        is_open.then_some(self)
    }
}
