package com.example.compatibility;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import org.springframework.stereotype.Service;

/** No proxy can extend it, so it is proxied by its interface. */
@Service
record RecordLocator() implements Locator {
    @Override
    @FiberAsync("night-batch")
    public Fiber<String> locate() {
        return Fiber.completed(Jobs.where());
    }
}
