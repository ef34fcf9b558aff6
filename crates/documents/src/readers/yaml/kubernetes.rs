//! Kubernetes resources, as `Kind/name`, and Kustomize's lists of them.

use callweave_facts::{file_name, join_path};

use super::tree::{Entry, Node};
use crate::document::{Scope, Wanted};
use crate::readers::File;
use crate::readers::template::UNNAMED;
use crate::{Absence, Document, Item, Kind, Relation};

/// A key, the key within it that holds a name (none if it holds the name itself), and the kind that is named unless
/// a `kind` stands beside the name.
const REFERENCES: [(&str, &str, &str); 20] = [
    ("configMapRef", "name", "ConfigMap"),
    ("configMapKeyRef", "name", "ConfigMap"),
    ("configMap", "name", "ConfigMap"),
    ("secretRef", "name", "Secret"),
    ("secretKeyRef", "name", "Secret"),
    ("secret", "name", "Secret"),
    ("secretName", "", "Secret"),
    ("imagePullSecrets", "name", "Secret"),
    ("claimName", "", "PersistentVolumeClaim"),
    ("serviceAccountName", "", "ServiceAccount"),
    ("serviceName", "", "Service"),
    ("service", "name", "Service"),
    ("backendRefs", "name", "Service"),
    ("parentRefs", "name", "Gateway"),
    ("issuerRef", "name", "Issuer"),
    ("scaleTargetRef", "name", "Deployment"),
    ("targetRef", "name", "Deployment"),
    ("roleRef", "name", "Role"),
    ("subjects", "name", "ServiceAccount"),
    ("storageClassName", "", "StorageClass"),
];
/// A workload's pods also have the labels by which it finds them.
const POD_LABELS: [&str; 3] = [
    "spec.template.metadata.labels",
    "spec.jobTemplate.spec.template.metadata.labels",
    "spec.selector.matchLabels",
];
/// The cluster gives it to the pods of a StatefulSet, so no manifest does.
const POD_NAME_LABEL: &str = "statefulset.kubernetes.io/pod-name";
const KUSTOMIZE_LISTS: [&str; 6] = [
    "resources",
    "bases",
    "components",
    "crds",
    "patches",
    "patchesStrategicMerge",
];

/// False if it is something else.
pub(super) fn read(file: File<'_>, root: Node<'_>, document: &mut Document) -> bool {
    if file_name(file.path).starts_with("kustomization.") {
        kustomization(file, root, document);
        return false;
    }
    match root
        .text_at("kind")
        .filter(|_| root.get("apiVersion").is_some())
    {
        Some(kind) if kind.ends_with("List") && root.get("items").is_some() => {
            let items = root.elements_at("items").into_iter();
            items.filter_map(|it| resource(it, document)).count() > 0
        }
        Some(_) => resource(root, document).is_some(),
        None => false,
    }
}

fn resource(root: Node<'_>, document: &mut Document) -> Option<()> {
    // Of a template's branches, the last is the one that is taken by default.
    let kind = root.own_entries().filter(|it| it.key == "kind").last();
    let kind = kind
        .map(|it| it.value)
        .or_else(|| root.get("kind"))?
        .text()?;
    let name = root
        .text_at("metadata.name")
        .or_else(|| root.text_at("metadata.generateName"))?;
    let mut item = Item::new(Kind::Resource, &format!("{kind}/{name}"), root.lines(), 0);
    if let Some(namespace) = root
        .text_at("metadata.namespace")
        .filter(|it| !it.contains('<'))
    {
        item = item.titled(&format!("in {namespace}"));
        item.namespace = Some(item.title.clone());
    }
    if kind == "Pod" {
        item.labels = labels(root.entries_at("metadata.labels"));
    } else if root
        .get("spec.template")
        .or_else(|| root.get("spec.jobTemplate"))
        .is_some()
    {
        item.labels = labels(
            POD_LABELS
                .iter()
                .flat_map(|it| root.entries_at(it))
                .collect(),
        );
    }
    document.items.push(item);

    let mut selector = match kind {
        "Service" => root.entries_at("spec.selector"),
        "PodDisruptionBudget" | "PodMonitor" => root.entries_at("spec.selector.matchLabels"),
        "NetworkPolicy" => root.entries_at("spec.podSelector.matchLabels"),
        _ => Vec::new(),
    };
    selector.retain(|it| it.key != POD_NAME_LABEL);
    if let Some(first) = selector.first() {
        document.refer(
            first.line,
            Relation::Selects,
            Wanted::Pods(labels(selector)),
            Absence::Elsewhere,
        );
    }
    for entry in root.descendants() {
        let Some(&(_, key, usual_kind)) = REFERENCES.iter().find(|it| it.0 == entry.key) else {
            continue;
        };
        for holder in entry.value.elements() {
            let named = if key.is_empty() {
                Some(holder)
            } else {
                holder.get(key)
            };
            if let Some((named, name)) = named.and_then(|it| Some((it, it.text()?)))
                && !name.contains(&format!("<{UNNAMED}>"))
            {
                let kind = holder.text_at("kind").unwrap_or(usual_kind);
                let wanted = Wanted::item(Kind::Resource, format!("{kind}/{name}"), Scope::Nearest);
                let line = if holder.is_alias() {
                    entry.line
                } else {
                    named.line()
                };
                document.refer(line, Relation::Uses, wanted, Absence::Elsewhere);
            }
        }
    }
    Some(())
}

fn labels(entries: Vec<Entry<'_>>) -> Vec<(String, String)> {
    let pairs = entries.into_iter();
    pairs
        .filter_map(|it| Some((it.key.to_owned(), it.value.text()?.to_owned())))
        .collect()
}

fn kustomization(file: File<'_>, root: Node<'_>, document: &mut Document) {
    for element in KUSTOMIZE_LISTS.iter().flat_map(|it| root.elements_at(it)) {
        let path = element.text().or_else(|| element.text_at("path"));
        if let Some(path) =
            path.filter(|it| !it.contains([':', '?', '\n']) && !it.starts_with("github.com"))
        {
            let candidates = ["/kustomization.yaml", "/kustomization.yml", ""]
                .map(|it| join_path(file.folder, &format!("{path}{it}")));
            let wanted = Wanted::path(path, candidates.into_iter().flatten());
            document.refer(element.line(), Relation::Includes, wanted, Absence::Broken);
        }
    }
    for (key, kind) in [
        ("configMapGenerator", "ConfigMap"),
        ("secretGenerator", "Secret"),
    ] {
        for generator in root.elements_at(key) {
            if let Some(name) = generator.text_at("name") {
                document.items.push(Item::new(
                    Kind::Resource,
                    &format!("{kind}/{name}"),
                    generator.lines(),
                    1,
                ));
            }
            for source in ["files", "envs"]
                .iter()
                .flat_map(|it| generator.elements_at(it))
            {
                if let Some(path) = source.text().and_then(|it| it.rsplit('=').next()) {
                    let wanted = Wanted::path(path, join_path(file.folder, path));
                    document.refer(source.line(), Relation::Reads, wanted, Absence::Elsewhere);
                }
            }
        }
    }
}
