//! The list of the code's packages.

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::View;
use crate::graph::List;
use crate::model::{Ecosystem, Uri};
use crate::packages::Packages;

/// The packages that the manifests declare.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PackageList {
    /// Sorted by URI.
    pub packages: Vec<PackageRow>,
}

/// One package.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PackageRow {
    /// The entity.
    pub uri: Uri,
    /// Its name, or its folder if it has none of its own.
    pub name: String,
    /// Its family of tools.
    pub ecosystem: Ecosystem,
    /// Its folder, from the project root, which is `.`.
    pub path: String,
    /// The project's packages that it needs to build or run, sorted.
    pub dependencies: Vec<Uri>,
    /// Those that only its tests need, sorted.
    pub dev_dependencies: Vec<Uri>,
}

pub(super) fn list(view: &View) -> Result<PackageList> {
    let (topology, packages) = (view.topology(), Packages::of(view)?);
    let rows = packages.iter().map(|(at, package)| PackageRow {
        uri: topology.uri(at),
        name: package.name.clone(),
        ecosystem: package.ecosystem,
        path: package.path.clone(),
        dependencies: topology.uris(topology.listed(at, List::Calls)),
        dev_dependencies: topology.uris(topology.listed(at, List::TestsWith)),
    });
    Ok(PackageList { packages: rows.collect() })
}
