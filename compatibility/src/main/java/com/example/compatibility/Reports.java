package com.example.compatibility;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.fiber.ThisFiber;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Reports {
    @GetMapping("/report")
    @FiberPriority(priorityExpression = "bulk")
    String report() {
        return ThisFiber.current()
                .map(fiber -> fiber.name() + " at " + fiber.properties().getPriority())
                .orElse("a thread");
    }
}
