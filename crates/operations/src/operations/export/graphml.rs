use std::io;

use clap::Args;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Printed;
use super::network::{NODE_FIELDS, Network};
use super::selection::{Purpose, Selection};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

const NAMESPACE: &str = "http://graphml.graphdrawing.org/xmlns";
const EDGE_FIELDS: [(&str, &str); 3] = [
    ("relation", "string"),
    ("evidence", "string"),
    ("count", "int"),
];

/// Print the graph as GraphML, for NetworkX, Gephi or yEd.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct ExportGraphml {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
}

impl Operation for ExportGraphml {
    const NAME: &str = "export graphml";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Printed;

    fn run(&self, session: &Session<'_>) -> Result<Printed, Failure> {
        let network = self.selection.network(session, Purpose::Data)?;
        let bytes = document(&network).expect("memory takes any write");
        Ok(Printed(
            String::from_utf8(bytes).expect("only text was written") + "\n",
        ))
    }
}

type Xml = Writer<Vec<u8>>;

fn document(network: &Network) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 1);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = xml
        .create_element("graphml")
        .with_attribute(("xmlns", NAMESPACE));
    root.write_inner_content(|xml| {
        for (owner, fields) in [("node", &NODE_FIELDS[..]), ("edge", &EDGE_FIELDS)] {
            for &(name, kind) in fields {
                let attributes = [
                    ("id", name),
                    ("for", owner),
                    ("attr.name", name),
                    ("attr.type", kind),
                ];
                xml.create_element("key")
                    .with_attributes(attributes)
                    .write_empty()?;
            }
        }
        let graph = xml
            .create_element("graph")
            .with_attribute(("edgedefault", "directed"));
        graph
            .write_inner_content(|xml| contents(xml, network))
            .map(drop)
    })?;
    Ok(xml.into_inner())
}

fn contents(xml: &mut Xml, network: &Network) -> io::Result<()> {
    for (place, node) in network.nodes.iter().enumerate() {
        let element = xml
            .create_element("node")
            .with_attribute(("id", &*format!("n{place}")));
        element.write_inner_content(|xml| data(xml, &NODE_FIELDS, &node.fields(node.line)))?;
    }
    for edge in &network.edges {
        let [from, to] = [edge.from, edge.to].map(|it| format!("n{it}"));
        let values = [
            edge.kind.to_owned(),
            edge.evidence.name().to_owned(),
            edge.count.to_string(),
        ];
        let element = xml
            .create_element("edge")
            .with_attributes([("source", &*from), ("target", &*to)]);
        element.write_inner_content(|xml| data(xml, &EDGE_FIELDS, &values))?;
    }
    Ok(())
}

fn data(xml: &mut Xml, fields: &[(&str, &str)], values: &[String]) -> io::Result<()> {
    for (&(key, _), value) in fields.iter().zip(values).filter(|it| !it.1.is_empty()) {
        xml.create_element("data")
            .with_attribute(("key", key))
            .write_text_content(BytesText::new(value))?;
    }
    Ok(())
}
