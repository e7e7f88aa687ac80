package io.fiberboot.servers;

import static io.fiberboot.servers.Shop.here;

import io.fiberboot.annotation.FiberPriority;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RestController;

@RestController
@FiberPriority(priority = -20, group = "exports")
class BackOffice {
    private final Shop.Signals signals;

    BackOffice(Shop.Signals signals) {
        this.signals = signals;
    }

    @ModelAttribute("before")
    String before() {
        return here();
    }

    @GetMapping("/office")
    String office(@ModelAttribute("before") String before) {
        return before + here();
    }

    @GetMapping("/office/export")
    String export() {
        signals.block("export");
        return here();
    }
}
