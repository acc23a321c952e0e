//! Generational handles: one that outlives its item is refused, never mistaken for a newer item.

macro_rules! handle {
    ($(#[$doc:meta] $name:ident),*) => {$(
        #[$doc]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) thunderdome::Index);

        impl $name {
            /// A small number that is unique among live items of this kind, and reused after removal.
            pub fn slot(self) -> u32 {
                self.0.slot()
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({}v{})", stringify!($name), self.0.slot(), self.0.generation())
            }
        }
    )*};
}

handle!(
    /// A node of a [`Scene`](super::Scene).
    NodeId,
    /// A mesh of a [`Scene`](super::Scene).
    MeshId,
    /// A material of a [`Scene`](super::Scene).
    MaterialId,
    /// A texture of a [`Scene`](super::Scene).
    TextureId
);
