//! Dilates motion vectors by depth for TAA and upscalers, on the GPU or the CPU.
