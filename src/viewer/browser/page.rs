//! The functions of the scripts in `web/`, which document them.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    pub fn canvas() -> web_sys::HtmlCanvasElement;
    pub fn stop(message: &str);
    pub fn ask(message: &str);
    pub fn announce(message: &str, is_error: bool);
    pub fn warn(message: &str);
    #[wasm_bindgen(js_name = showState)]
    pub fn show_state(title: &str, is_busy: bool, is_unsaved: bool);
    pub fn link() -> String;
    #[wasm_bindgen(js_name = setLink)]
    pub fn set_link(link: &str);
    pub fn copy(text: &str);
    #[wasm_bindgen(js_name = takePasted)]
    pub fn take_pasted() -> Option<String>;
}

#[wasm_bindgen(raw_module = "./files.js")]
extern "C" {
    pub type Given;
    #[wasm_bindgen(method, getter)]
    pub fn path(this: &Given) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn bytes(this: &Given) -> Uint8Array;

    #[wasm_bindgen(js_name = pickFiles)]
    pub fn pick_files();
    #[wasm_bindgen(js_name = takeFiles)]
    pub fn take_files() -> Vec<Given>;
    #[wasm_bindgen(js_name = keepFiles)]
    pub fn keep_files(paths: Vec<String>);
    pub fn download(name: &str, bytes: &[u8]);
}
