package io.fiberboot.libraries.slices;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import java.util.function.Supplier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Its interface would cost it its mappings, were the class not proxied. */
@RestController
public class Quotes implements Supplier<Fiber<String>> {
    @Override
    @FiberAsync
    @GetMapping("/quote")
    public Fiber<String> get() {
        return Fiber.completed(Thread.currentThread().getName());
    }
}
