//! The row of tabs: which is current, which are on show, their order, and closing them.

use super::tab::Tab;
use super::{OnTabs, Reply, Session, TabId, recovery};
use crate::error::{Error, Result};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The most tabs that are shown side by side.
const MOST_PANES: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arrangement {
    #[default]
    Single,
    SideBySide,
    /// The current tab on one other, with their differences coloured.
    Stacked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub arrangement: Arrangement,
    /// Whether tabs that are side by side look at the same cells.
    pub links_views: bool,
    /// Whether the tabs on show follow the current one's generation.
    pub in_step: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Layout { arrangement: Arrangement::Single, links_views: true, in_step: false }
    }
}

impl Session {
    pub(super) fn on_tabs(&mut self, command: OnTabs) -> Result<Reply> {
        let last = self.tabs.len() - 1;
        match command {
            OnTabs::New => self.add(self.blank_tab()?),
            OnTabs::Open(source) => return self.open(&source, self.tab().is_untouched()),
            OnTabs::OpenBeside(source) => return self.open(&source, false),
            OnTabs::Browse(path) => return self.open(&super::Source::File(path), !self.tab().was_edited()),
            OnTabs::Soup(request) => return self.open_soup(*request),
            OnTabs::Restore(file) => return self.restore(&file),
            OnTabs::ListRecoveries => return Ok(Reply::Recoveries(self.recoveries())),
            OnTabs::Reopen { replaces } => {
                self.reopen_tabs(replaces);
                return Ok(Some(self.recoveries())
                    .filter(|files| !files.is_empty())
                    .map_or(Reply::Done, Reply::Recoveries));
            }
            OnTabs::Duplicate => {
                let twin = self.tabs[self.current].duplicate(&self.machine)?;
                self.add(twin);
            }
            OnTabs::Close { tab, discarded } => {
                let index = tab.map_or(Ok(self.current), |id| self.index_of(id))?;
                return self.close_tab(index, discarded);
            }
            OnTabs::CloseOthers => self.close_others(),
            OnTabs::Show(id) => self.show(self.index_of(id)?),
            OnTabs::ShowNext(places) => {
                self.show((self.current as isize + places).rem_euclid(self.tabs.len() as isize) as usize);
            }
            OnTabs::MoveTo(id, place) => self.move_tab(self.index_of(id)?, place.min(last)),
            OnTabs::MoveBy(places) => self.move_tab(self.current, self.current.saturating_add_signed(places).min(last)),
            OnTabs::Arrange(layout) => self.layout = layout,
            OnTabs::CompareWith(id) => {
                self.compared = Some(id);
                self.layout.arrangement = Arrangement::Stacked;
            }
        }
        Ok(Reply::Done)
    }

    fn recoveries(&self) -> Vec<PathBuf> {
        self.machine.folder().map(recovery::left_behind).unwrap_or_default()
    }

    pub(super) fn index_of(&self, id: TabId) -> Result<usize> {
        self.tabs.iter().position(|tab| tab.id == id).ok_or_else(|| Error::input("that tab has been closed"))
    }

    fn show(&mut self, index: usize) {
        if index != self.current {
            self.compared = Some(self.tab().id);
            self.current = index;
        }
    }

    /// Puts a tab after the current one, and shows it.
    pub(super) fn add(&mut self, tab: Tab) {
        self.tabs.insert(self.current + 1, tab);
        self.show(self.current + 1);
    }

    /// Puts a tab in the current one's place.
    pub(super) fn replace(&mut self, tab: Tab) {
        std::mem::replace(self.tab_mut(), tab).discard();
    }

    fn move_tab(&mut self, from: usize, to: usize) {
        let current = self.tab().id;
        let moved = self.tabs.remove(from);
        self.tabs.insert(to, moved);
        self.current = self.index_of(current).unwrap_or(to);
    }

    /// As in Golly, the tab before a closed one is shown next. The last gives way to an empty one.
    fn close_tab(&mut self, index: usize, discarded: bool) -> Result<Reply> {
        if self.tabs[index].is_unsaved() && !discarded {
            self.show(index);
            return Ok(Reply::NeedsSaving(self.tab().id));
        }
        if self.tabs.len() == 1 {
            self.replace(self.blank_tab()?);
            return Ok(Reply::Done);
        }
        self.tabs.remove(index).discard();
        if index <= self.current {
            self.current = self.current.saturating_sub(1);
        }
        Ok(Reply::Done)
    }

    fn close_others(&mut self) {
        let current = self.tab().id;
        self.tabs.extract_if(.., |tab| tab.id != current && !tab.is_unsaved()).for_each(Tab::discard);
        self.current = self.index_of(current).unwrap_or_default();
        if self.tabs.len() > 1 {
            self.machine.notify("the tabs with unsaved edits stay open");
        }
    }

    /// The indices of the tabs that are on show. In a stack the current one is first.
    pub(super) fn shown(&self) -> Vec<usize> {
        let count = self.tabs.len();
        match self.layout.arrangement {
            Arrangement::SideBySide => {
                let first = (self.current / MOST_PANES * MOST_PANES).min(count.saturating_sub(MOST_PANES));
                (first..count.min(first + MOST_PANES)).collect()
            }
            Arrangement::Stacked if count > 1 => {
                let chosen = self.compared.and_then(|id| self.index_of(id).ok()).filter(|&index| index != self.current);
                vec![self.current, chosen.unwrap_or(self.current.checked_sub(1).unwrap_or(1))]
            }
            Arrangement::Stacked | Arrangement::Single => vec![self.current],
        }
    }

    /// The tabs that keep to the current one's generation.
    pub(super) fn followers(&self) -> Vec<usize> {
        self.shown().into_iter().filter(|&index| self.layout.in_step && index != self.current).collect()
    }

    /// The followers that are not on their way to the current tab's generation, each with the nearest that it has.
    pub(super) fn laggards(&self) -> Vec<(usize, BigUint)> {
        let leader = &self.tab().timeline;
        let goal = leader.heading_for().unwrap_or_else(|| leader.generation().clone());
        let lag = |index: usize| {
            let timeline = &self.tabs[index].timeline;
            let goal = timeline.history.first_generation().max(&goal);
            (timeline.is_running() || timeline.destination().generation != *goal).then(|| (index, goal.clone()))
        };
        self.followers().into_iter().filter_map(lag).collect()
    }

    pub(super) fn bring_into_step(&mut self) {
        for (index, generation) in self.laggards() {
            self.make_room_for(index);
            if let Err(error) = self.tabs[index].follow_to(generation) {
                self.layout.in_step = false;
                self.machine.report(error);
            }
        }
    }
}
