//! A many-light deferred renderer on explicit Vulkan.
