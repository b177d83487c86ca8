//! Turns Bayer and X-Trans sensor data into pictures, on the GPU or the CPU.
