//! What the window asks about the world without changing it. The session copies the cells that matter, and the
//! answer is worked out in the background. Every question gets an answer, which is empty if it would take too long.

use super::{Clip, Event, FilmPlan, FilmPreview, Session};
use crate::analysis::{self, glance};
use crate::count;
use crate::engine::{Options, Purpose, time_to_copy};
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::{Grid, Point, Rect};
use crate::pattern::{Combine, Pattern};
use num_bigint::BigUint;
use std::time::Duration;

/// The longest that the session spends on copying cells for a question.
const LONGEST_COPY: Duration = Duration::from_millis(100);
const TILE_CELLS: f64 = 4096.0;
/// What an answer may take.
const ANSWER_BYTES: f64 = 512e6;
const ANSWER_TIME: Duration = Duration::from_millis(700);
const FILM_TIME: Duration = Duration::from_secs(10);
/// How far from the pointer the cells of an object are looked for.
const OBJECT_REACH: i64 = 48;
/// A selection with more live cells is counted, and not named.
const MOST_NAMED: u32 = 20_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// What is at this cell?
    Object(Point),
    /// What is in this area?
    Selection(Rect),
    /// What will be in `shown` so many generations after this paste?
    Future { clip: Clip, mode: Combine, generations: u64, shown: Rect },
    /// How will this film look?
    Film(FilmPlan),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// What it is, and its bounds.
    Object(Option<(String, Rect)>),
    /// Its population, and what it is.
    Selection(Option<(BigUint, Option<String>)>),
    Future(Option<Pattern>),
    Film(Result<FilmPreview>),
}

fn future(mut world: Document, clip: &Clip, mode: Combine, generations: u64, options: &Options) -> Result<Pattern> {
    for copy in clip.on(&world.grid) {
        world.cells = copy.laid_on(&world.cells, mode, &world.rule);
    }
    world.trim_to_grid();
    Ok(analysis::later(&world, generations, options)?.live())
}

impl Session {
    /// The world with only the cells of an area, or with all, if they are quick to copy.
    fn part(&mut self, area: Option<&Rect>) -> Result<Document> {
        let tiles = area.map_or(f64::MAX, |area| count::float(&(area.width() * area.height())) / TILE_CELLS);
        if self.tab().timeline.runner.copy_time().min(time_to_copy(tiles)) > LONGEST_COPY {
            return Err(Error::limit("the world is too large for a preview"));
        }
        let runner = &mut self.tab_mut().timeline.runner;
        let cells = runner.read(area)?;
        Ok(Document { cells, info: Default::default(), ..runner.outline() })
    }

    /// As much of the world as can have an effect on `shown` in so many generations.
    fn light_cone(&mut self, shown: &Rect, generations: u64) -> Result<Document> {
        let cone = shown.grown(u128::from(generations) * self.tab().timeline.setup().rule.range() as u128);
        let setup = self.tab().timeline.setup();
        if !setup.grid.holds(&cone) || setup.rule.fills_space() || setup.noise.is_some() {
            return self.part(None);
        }
        Ok(Document { grid: Grid::PLANE, ..self.part(Some(&cone))? })
    }

    /// Works an answer out from what could be copied.
    fn work_out<T>(
        &mut self,
        part: Result<Document>,
        time: Duration,
        work: impl FnOnce(Document, &Options) -> Result<T> + Send + 'static,
        answer: impl FnOnce(Result<T>) -> Answer + Send + 'static,
    ) {
        self.machine.spawn(ANSWER_BYTES, move |options| {
            let options = options.with_budget(options.budget.at_most(time).with_slack());
            let found = part.and_then(|part| {
                let options = options.suited_to(Purpose::QuickStart, &part.clone().into());
                work(part, &options)
            });
            Event::Answered(answer(found))
        });
    }

    pub fn answer(&mut self, question: Question) {
        match question {
            Question::Object(cell) => {
                let part = self.part(Some(&Rect::spanning(&cell, &cell).grown(OBJECT_REACH)));
                let work = move |part: Document, options: &Options| {
                    Ok(glance::object_at(&part, &cell, options)?
                        .and_then(|(what, cells)| Some((what, cells.bounds()?))))
                };
                self.work_out(part, ANSWER_TIME, work, |found| Answer::Object(found.ok().flatten()));
            }
            Question::Selection(area) => {
                let part = self.part(Some(&area));
                let is_resting = self.tab().timeline.is_resting();
                let work = move |part: Document, options: &Options| {
                    let population = part.live().population();
                    let is_named = is_resting && population.bits() > 0 && population <= MOST_NAMED.into();
                    Ok((population, is_named.then(|| glance::describe(&part, options).ok()?).flatten()))
                };
                self.work_out(part, ANSWER_TIME, work, |found| Answer::Selection(found.ok()));
            }
            Question::Future { clip, mode, generations, shown } => {
                let part = self.light_cone(&shown, generations);
                let work = move |part: Document, options: &Options| {
                    Ok(future(part, &clip, mode, generations, options)?.cropped(&shown))
                };
                self.work_out(part, ANSWER_TIME, work, |cells| Answer::Future(cells.ok()));
            }
            Question::Film(plan) => {
                let part = self.part(None);
                let work = move |world: Document, options: &Options| plan.film_preview(&world, options);
                self.work_out(part, FILM_TIME, work, Answer::Film);
            }
        }
    }
}
