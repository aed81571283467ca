//! The report as one web page that needs no other file.

use serde_json::json;

use super::{Album, Report};

impl Report {
    /// The page. Its script builds it from the figures, and puts names in as text.
    pub fn to_html(&self, album: &Album) -> Result<String, serde_json::Error> {
        // Without a `<`, no name can end the element that holds the data.
        let data =
            serde_json::to_string(&json!({"report": self, "pictures": album.data_uris}))?.replace('<', "\\u003c");
        Ok(format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            data = data
        ))
    }
}
