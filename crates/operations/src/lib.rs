//! Internal to Callweave: the catalogue of questions and their answers
