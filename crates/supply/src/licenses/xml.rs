//! The texts of an XML file's elements. No entity is fetched or expanded.

use quick_xml::Reader;
use quick_xml::events::Event;

/// A POM's licences are at depth 4.
const MOST_DEPTH: usize = 6;

/// Each element as the names from the root to it, joined by `/`, with its text. An element stands after
/// those inside it. Reading ends at a fault.
pub(super) struct Elements(Vec<(String, String)>);

impl Elements {
    pub fn of(text: &str) -> Self {
        let mut reader = Reader::from_str(text);
        let (mut open, mut content, mut all) = (Vec::new(), String::new(), Vec::new());
        loop {
            match reader.read_event() {
                Ok(Event::Start(start)) => {
                    open.push(start.local_name().into_inner().to_owned());
                    content.clear();
                }
                Ok(Event::Text(text)) => content.push_str(&text),
                Ok(Event::CData(text)) => content.push_str(&text),
                Ok(Event::End(_)) => {
                    if open.len() <= MOST_DEPTH {
                        all.push((open.join("/"), content.trim().to_owned()));
                    }
                    open.pop();
                    content.clear();
                }
                Ok(Event::Eof) | Err(_) => return Self(all),
                Ok(_) => {}
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|it| (&*it.0, &*it.1))
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.iter().find(|it| it.0 == path).map(|it| it.1)
    }
}
