//! Joins `vastlife::page` to the scripts in `site`.
//!
//! A function that is marked `jspi` runs in a fiber, and gives the script a promise.

#![cfg(target_family = "wasm")]
// wasm-bindgen warns of its support for JavaScript Promise Integration as it does of what is deprecated.
#![allow(deprecated)]

mod host;

use js_sys::Function;
use std::rc::Rc;
use std::time::Duration;
use vastlife::page;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| host::crash(&panic.to_string())));
    page::install(&host::Page);
}

/// A page's device and canvas.
#[wasm_bindgen]
pub struct Stage(Rc<page::Stage>);

#[wasm_bindgen(js_name = openStage)]
pub async fn open_stage(canvas: HtmlCanvasElement, web_gpu: String) -> Result<Stage, JsError> {
    Ok(Stage(page::Stage::open(canvas, &web_gpu).await?.into()))
}

/// A session with its interface.
#[wasm_bindgen]
pub struct View(page::View);

#[wasm_bindgen]
impl View {
    pub fn frame(&self, input: &str) -> Result<String, JsError> {
        Ok(self.0.frame(input)?)
    }

    #[wasm_bindgen(js_name = hasEditsToKeep)]
    pub fn has_edits_to_keep(&self) -> bool {
        self.0.has_edits_to_keep()
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn with_delay(redraw: Function) -> impl Fn(Duration) + Clone + Send + Sync {
    move |delay| _ = redraw.call1(&JsValue::NULL, &milliseconds(delay).into())
}

#[wasm_bindgen(jspi, js_name = openWindow)]
pub fn open_window(
    stage: &Stage,
    site: String,
    link: Option<String>,
    engine: String,
    redraw: Function,
) -> Result<View, JsError> {
    Ok(View(host::in_fiber(|| page::View::window(&stage.0, site, link, &engine, with_delay(redraw)))?))
}

#[wasm_bindgen(jspi, js_name = openEmbedded)]
pub fn open_embedded(
    stage: &Stage,
    bytes: Vec<u8>,
    name: String,
    engine: String,
    redraw: Function,
) -> Result<View, JsError> {
    Ok(View(host::in_fiber(|| page::View::embedded(&stage.0, &bytes, &name, &engine, with_delay(redraw)))?))
}

/// Returns the milliseconds until the next turn is due, which may be infinite.
#[wasm_bindgen(jspi)]
pub fn turn(view: &View) -> f64 {
    host::in_fiber(|| view.0.turn()).map_or(f64::INFINITY, milliseconds)
}

#[wasm_bindgen(jspi)]
pub fn keep(view: &View) {
    host::in_fiber(|| view.0.keep());
}

#[wasm_bindgen(jspi)]
pub fn close(view: &View) {
    host::in_fiber(|| view.0.close());
}

/// What a command would print, and whether it would succeed.
#[wasm_bindgen(getter_with_clone)]
pub struct Findings {
    pub text: String,
    #[wasm_bindgen(js_name = isSound)]
    pub is_sound: bool,
}

impl From<page::Findings> for Findings {
    fn from(page::Findings { text, is_sound }: page::Findings) -> Self {
        Findings { text, is_sound }
    }
}

fn with_progress(tell: Function) -> impl Fn(f64, &str) + Sync {
    move |share, text| _ = tell.call2(&JsValue::NULL, &share.into(), &text.into())
}

#[wasm_bindgen(jspi)]
pub fn verify(stage: &Stage, tries_all_shapes: bool, progress: Function) -> Result<Findings, JsError> {
    Ok(host::in_fiber(|| stage.0.verify(tries_all_shapes, with_progress(progress)))?.into())
}

#[wasm_bindgen(jspi)]
pub fn report(stage: &Stage, seconds: u32, progress: Function) -> Result<Findings, JsError> {
    let time = Duration::from_secs(seconds.into());
    Ok(host::in_fiber(|| stage.0.report(time, with_progress(progress)))?.into())
}

#[wasm_bindgen(jspi)]
pub fn bench(stage: &Stage, file: Vec<u8>, engine: String, generations: u64) -> Result<String, JsError> {
    Ok(host::in_fiber(|| stage.0.bench(&file, &engine, generations))?)
}
