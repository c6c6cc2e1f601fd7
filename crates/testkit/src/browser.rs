//! Headless Chromium, driven through `chromedriver`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::blocking::Client;
use serde_json::{Value, json};
use tempfile::TempDir;

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// A browser window. Its methods panic on failure, as a test should.
#[derive(Debug)]
pub struct Browser {
    driver: Child,
    client: Client,
    window: String,
    folder: TempDir,
}

impl Browser {
    /// Starts a browser that resolves no host name, so that a page which needs the network breaks.
    pub fn start() -> Self {
        let mut driver = Command::new(std::env::var_os("CHROMEDRIVER").unwrap_or("chromedriver".into()))
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("chromedriver must be on PATH or named by CHROMEDRIVER; scripts/test --all installs it");
        let mut lines = BufReader::new(driver.stdout.take().expect("stdout is piped")).lines().map_while(Result::ok);
        let port =
            lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
        std::thread::spawn(move || lines.count());

        let folder = tempfile::tempdir().expect("a temporary folder can be made");
        let mut flags: Vec<String> = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1440,1000",
        ]
        .map(String::from)
        .into();
        flags.push(format!("--user-data-dir={}", folder.path().join("profile").display()));
        // Chromium's sandbox refuses to run as root.
        if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
            flags.push("--no-sandbox".into());
        }
        let window = format!("http://127.0.0.1:{}/session", port.expect("chromedriver names its port"));
        let client = Client::builder().no_proxy().timeout(None).build().expect("a client builds");
        let mut browser = Self { driver, client, window, folder };
        let wanted = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let opened = browser.post("", &json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.window += &format!("/{}", opened["sessionId"].as_str().expect("a window has an id"));
        browser
    }

    /// Opens a page from a file.
    pub fn open(&self, html: &str) {
        let file = self.folder.path().join("page.html");
        std::fs::write(&file, html).expect("the temporary folder is writable");
        self.visit(&format!("file://{}", file.display()));
    }

    /// Goes to an address.
    pub fn visit(&self, url: &str) {
        self.post("/url", &json!({"url": url}));
    }

    /// The value of a JavaScript expression.
    pub fn eval(&self, expression: &str) -> Value {
        self.post("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    /// How many elements match a CSS selector.
    pub fn count(&self, selector: &str) -> u64 {
        self.eval(&format!("document.querySelectorAll({}).length", json!(selector))).as_u64().unwrap_or_default()
    }

    /// The text of the first element that matches.
    pub fn text(&self, selector: &str) -> String {
        self.eval(&format!("document.querySelector({}).textContent", json!(selector)))
            .as_str()
            .unwrap_or_default()
            .into()
    }

    /// Clicks the first element that matches, as a user would.
    pub fn click(&self, selector: &str) {
        let element = self.post("/element", &json!({"using": "css selector", "value": selector}));
        self.post(&format!("/element/{}/click", element[ELEMENT].as_str().expect("an element has an id")), &json!({}));
    }

    /// Makes the page's first frame the one that later calls are about.
    pub fn enter_frame(&self) {
        self.post("/frame", &json!({"id": 0}));
    }

    /// Makes the page itself the one that later calls are about.
    pub fn leave_frame(&self) {
        self.post("/frame", &json!({"id": null}));
    }

    /// Presses the browser's Back.
    pub fn back(&self) {
        self.post("/back", &json!({}));
    }

    /// Makes the screen that of a phone.
    pub fn as_phone(&self) {
        let screen = json!({"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.post("/goog/cdp/execute", &json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": screen}));
    }

    /// Whether all of the first element that matches is on the screen.
    pub fn is_in_view(&self, selector: &str) -> bool {
        let is_inside = "(box) => box.height > 0 && box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth";
        self.eval(&format!("({is_inside})(document.querySelector({}).getBoundingClientRect())", json!(selector)))
            == true
    }

    /// Presses keys in turn, given by their WebDriver codes.
    pub fn press(&self, keys: &[char]) {
        let stroke = |key: &char| [json!({"type": "keyDown", "value": key}), json!({"type": "keyUp", "value": key})];
        let strokes: Vec<_> = keys.iter().flat_map(stroke).collect();
        self.post("/actions", &json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]}));
    }

    /// Makes the system's colour scheme seem `light` or `dark`.
    pub fn prefer(&self, scheme: &str) {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.post("/goog/cdp/execute", &json!({"cmd": "Emulation.setEmulatedMedia", "params": features}));
    }

    /// The errors that pages have logged, failed loads included.
    pub fn errors(&self) -> Vec<Value> {
        self.post("/se/log", &json!({"type": "browser"})).as_array().cloned().unwrap_or_default()
    }

    /// Saves `NAME.png` in the folder that `SCREENSHOTS` names, if it is set.
    pub fn screenshot(&self, name: &str) {
        let Some(folder) = std::env::var_os("SCREENSHOTS") else { return };
        let picture = Self::value(self.client.get(format!("{}/screenshot", self.window)));
        let bytes = BASE64_STANDARD.decode(picture.as_str().unwrap_or_default()).expect("a screenshot is Base64");
        std::fs::write(Path::new(&folder).join(format!("{name}.png")), bytes).expect("SCREENSHOTS is a folder");
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        Self::value(self.client.post(format!("{}{path}", self.window)).json(body))
    }

    fn value(request: reqwest::blocking::RequestBuilder) -> Value {
        let mut reply: Value = request.send().and_then(|reply| reply.json()).expect("chromedriver replies");
        assert!(reply["value"].get("error").is_none(), "the browser failed: {reply}");
        reply["value"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.client.delete(&self.window).send();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
