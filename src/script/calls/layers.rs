//! The row of layers, their names and their colours.

use crate::error::Result;
use crate::format::Document;
use crate::rule::Colour;
use crate::script::Golly;
use crate::script::algorithm::gradient;
use crate::script::layer::{Layer, Settings, UNTITLED, Universe};
use crate::script::value::Args;
use crate::script::world::World;

const MOST_LAYERS: usize = 10;

pub(super) fn colour(channels: &[i64], args: Args) -> Result<Colour> {
    let channel = |at: usize| u8::try_from(channels[at]).map_err(|_| args.error("RGB values must be from 0 to 255."));
    Ok([channel(0)?, channel(1)?, channel(2)?])
}

impl Golly {
    pub(super) fn layer_index(&self, args: Args, at: usize, what: &str) -> Result<usize> {
        let index = args.int(at)?;
        let known = usize::try_from(index).ok().filter(|&index| index < self.layers.len());
        known.ok_or_else(|| args.error(&format!("bad {what} ({index})")))
    }

    fn layer_or_current(&mut self, args: Args, at: usize) -> Result<&mut Layer> {
        let index = if args.has(at) { self.layer_index(args, at, "index")? } else { self.current };
        Ok(&mut self.layers[index])
    }

    /// Adds a layer after the current one. With no universe of its own, it is a clone.
    fn add_layer(&mut self, universe: Option<Universe>, args: Args) -> Result<usize> {
        if self.layers.len() >= self.maxlayers(args)? {
            return Err(args.error("no more layers can be added."));
        }
        self.view();
        let last = self.layer().clone();
        let index = if universe.is_some() { self.universes.len() } else { last.universe };
        self.universes.extend(universe);
        self.current += 1;
        let layer = Layer { id: self.ids, universe: index, moved_at: None, is_shown: false, ..last };
        self.layers.insert(self.current, layer);
        self.ids += 1;
        Ok(self.current)
    }

    pub(super) fn addlayer(&mut self, args: Args) -> Result<usize> {
        let last = self.universe();
        let settings = Settings::of(last.settings.algorithm);
        let blank = Document::new(last.rule().clone(), last.world.outline().grid);
        let universe = Universe::new(World::new(blank, &self.options), settings);
        let index = self.add_layer(Some(universe), args)?;
        self.layer().name = UNTITLED.into();
        Ok(index)
    }

    pub(super) fn clone_layer(&mut self, args: Args) -> Result<usize> {
        let index = self.add_layer(None, args)?;
        self.layer().first_name = self.layer().name.clone();
        Ok(index)
    }

    pub(super) fn duplicate(&mut self, args: Args) -> Result<usize> {
        let layer = &self.layers[self.current];
        let twin = self.universes[layer.universe].duplicate(&self.options)?;
        self.add_layer(Some(twin), args)
    }

    pub(super) fn dellayer(&mut self, args: Args) -> Result<()> {
        if self.layers.len() == 1 {
            return Err(args.error("there is only one layer."));
        }
        let gone = self.layers.remove(self.current).universe;
        self.current = self.current.saturating_sub(1);
        if self.layers.iter().all(|layer| layer.universe != gone) {
            self.universes.remove(gone);
            self.layers.iter_mut().filter(|layer| layer.universe > gone).for_each(|layer| layer.universe -= 1);
        }
        Ok(())
    }

    pub(super) fn movelayer(&mut self, args: Args) -> Result<()> {
        let from = self.layer_index(args, 0, "fromindex")?;
        let to = self.layer_index(args, 1, "toindex")?;
        if from != to {
            let moved = self.layers.remove(from);
            self.layers.insert(to, moved);
            self.current = to;
        }
        Ok(())
    }

    pub(super) fn setlayer(&mut self, args: Args) -> Result<()> {
        let index = self.layer_index(args, 0, "index")?;
        let view = self.view();
        self.current = index;
        if self.preferences.syncs_views() {
            self.set_view(view);
        }
        Ok(())
    }

    pub(super) fn getlayer(&mut self, _: Args) -> Result<usize> {
        Ok(self.current)
    }

    pub(super) fn numlayers(&mut self, _: Args) -> Result<usize> {
        Ok(self.layers.len())
    }

    /// A window may have had more tabs than Golly allows.
    pub(super) fn maxlayers(&mut self, _: Args) -> Result<usize> {
        Ok(MOST_LAYERS.max(self.layers.len()))
    }

    pub(super) fn setname(&mut self, args: Args) -> Result<()> {
        let name = args.text(0)?;
        let layer = self.layer_or_current(args, 1)?;
        if !name.is_empty() {
            layer.name = name;
        }
        Ok(())
    }

    pub(super) fn getname(&mut self, args: Args) -> Result<String> {
        Ok(self.layer_or_current(args, 0)?.name.clone())
    }

    fn colours(&mut self) -> Vec<Colour> {
        let universe = self.universe();
        universe.colours.clone().unwrap_or_else(|| universe.settings.algorithm.colours(universe.rule()))
    }

    pub(super) fn setcolors(&mut self, args: Args) -> Result<()> {
        let list = args.list(0)?;
        let mut colours = self.colours();
        if list.len() == 6 {
            let live = gradient(colour(list, args)?, colour(&list[3..], args)?, colours.len() - 1);
            colours.splice(1.., live);
        } else if !list.len().is_multiple_of(4) {
            return Err(args.error("array length is not a multiple of 4."));
        }
        for entry in list.chunks(4).filter(|_| list.len() != 6) {
            let states = match usize::try_from(entry[0]) {
                _ if entry[0] == -1 => 1..colours.len(),
                Ok(state) if state < colours.len() => state..state + 1,
                _ => return Err(args.error(&format!("bad state ({})", entry[0]))),
            };
            colours[states].fill(colour(&entry[1..], args)?);
        }
        self.universe().colours = (!list.is_empty()).then_some(colours);
        Ok(())
    }

    pub(super) fn getcolors(&mut self, args: Args) -> Result<Vec<i64>> {
        let wanted = args.int_or(0, -1)?;
        let colours = (0..).zip(self.colours()).filter(|&(state, _)| wanted == -1 || state == wanted);
        let list: Vec<i64> = colours.flat_map(|(state, [r, g, b])| [state, r.into(), g.into(), b.into()]).collect();
        if list.is_empty() { Err(args.error(&format!("bad state ({wanted})"))) } else { Ok(list) }
    }
}
