package io.fiberboot.libraries.slices;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class Front {
    @GetMapping("/")
    public String welcome() {
        return "welcome";
    }
}
