package io.fiberboot.servers;

import java.util.List;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.config.annotation.CorsRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Each way to set up CORS allows an origin of its own, on a path of its own. */
@RestController
class Origins {
    @GetMapping({"/origins/mvc", "/origins/filter", "/origins/security", "/origins/none"})
    String any() {
        return "served";
    }

    @GetMapping(path = "/origins/annotation", params = "page")
    @CrossOrigin("https://annotation.test")
    String annotated() {
        return "served";
    }

    private static CorsConfiguration allowing(String origin) {
        CorsConfiguration configuration = new CorsConfiguration();
        configuration.setAllowedOrigins(List.of(origin));
        return configuration;
    }

    @Bean
    WebMvcConfigurer corsOfMvc() {
        return new WebMvcConfigurer() {
            @Override
            public void addCorsMappings(CorsRegistry registry) {
                registry.addMapping("/origins/mvc").allowedOrigins("https://mvc.test");
            }
        };
    }

    @Bean
    FilterRegistrationBean<CorsFilter> corsOfAFilter() {
        var registration = new FilterRegistrationBean<>(new CorsFilter(_ -> allowing("https://filter.test")));
        registration.addUrlPatterns("/origins/filter/*");
        return registration;
    }

    @Bean
    @Order(1)
    SecurityFilterChain corsOfSecurity(HttpSecurity http) throws Exception {
        return http.securityMatcher(request -> request.getRequestURI().equals("/origins/security"))
                .cors(cors -> cors.configurationSource(_ -> allowing("https://security.test")))
                .build();
    }
}
