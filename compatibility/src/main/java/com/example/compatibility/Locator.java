package com.example.compatibility;

import io.fiberboot.fiber.Fiber;

interface Locator {
    Fiber<String> locate();
}
