//! Internal to Callweave: file discovery, the pipeline, the store and the graph

pub mod words;
