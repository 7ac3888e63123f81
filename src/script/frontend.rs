//! Whoever a script talks to.

use super::Viewport;
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Rect};
use crate::rule::Colour;
use num_bigint::BigUint;
use std::path::PathBuf;

/// What a script waits for an answer to.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Text {
        title: String,
        prompt: String,
        initial: String,
    },
    /// It only has to be read.
    Note {
        text: String,
        is_warning: bool,
        can_cancel: bool,
    },
    /// It is answered with `yes` or `no`.
    SaveChanges {
        query: String,
        text: String,
    },
    Path {
        title: String,
        folder: PathBuf,
        name: String,
        must_exist: bool,
    },
}

/// What a script says or sets without waiting.
#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    /// For the status line.
    Status(String),
    Complaint(String),
    /// What Python prints.
    Output(String),
    Title(String),
    Cursor(&'static str),
    Option(&'static str, i64),
    Clipboard(String),
    /// Whether keys and clicks are now the script's.
    Listens(bool),
    /// An event that the script gives back.
    Event(String),
}

/// How a layer's world comes from the one that was last shown.
#[derive(Clone, Debug)]
pub enum Change {
    /// It is another generation of the same run.
    Stepped(Document),
    /// It has other cells in the same generation.
    Edited(Document),
    Replaced {
        world: Document,
        /// An earlier generation that only has to be stepped to give it.
        start: Option<Box<Document>>,
        /// Whether it is a new pattern, and no change to the old one.
        is_new: bool,
    },
}

/// A layer. What has not changed since the last scene is `None`.
#[derive(Clone, Debug)]
pub struct SceneLayer {
    /// The given layers count from 0, and the added ones on from there.
    pub id: usize,
    pub name: String,
    pub change: Option<Change>,
    pub selection: Option<Rect>,
    pub view: Option<Viewport>,
    /// The generations in a step.
    pub step: Option<BigUint>,
    /// By state, if the script has set them.
    pub colours: Option<Vec<Colour>>,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub layers: Vec<SceneLayer>,
    pub current: usize,
}

/// What the user has done to the view.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// The cell under the pointer.
    pub pointer: Option<Point>,
    /// The state that the user has chosen to draw.
    pub pen: Option<u8>,
    /// The picture's size in pixels, if there is a picture.
    pub size: Option<[i64; 2]>,
    /// By the ids of their layers.
    pub views: Vec<(usize, Viewport)>,
}

pub trait Frontend: Send {
    /// An error stops the script.
    fn hint(&mut self, hint: Hint) -> Result<()>;

    /// The answer, or `None` if the user has cancelled.
    fn ask(&mut self, question: Question) -> Result<Option<String>>;

    /// The next key or click. `has_worked` says whether the script has done anything but wait since it last asked.
    fn next_event(&mut self, has_worked: bool) -> Result<Option<String>>;

    fn surroundings(&mut self) -> Surroundings;

    /// Is called now and then during a long call. An error stops the script.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }

    /// Whether it has a picture of the layers.
    fn shows_scenes(&self) -> bool {
        false
    }

    /// Whether it has yet to show the last scene.
    fn is_behind(&self) -> bool {
        false
    }

    fn show(&mut self, _scene: Scene) {}
}
