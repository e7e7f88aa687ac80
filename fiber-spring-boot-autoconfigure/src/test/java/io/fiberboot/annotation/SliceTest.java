package io.fiberboot.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.annotation.WiringTest.Locator;
import io.fiberboot.annotation.WiringTest.Plain;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Every slice switches auto-configuration off by one property. The real slices are among the integration tests. */
class SliceTest {

    @Configuration(proxyBeanMethods = false)
    static class Vague {
        @Bean
        Locator locator() {
            return new Plain();
        }
    }

    @ImportAutoConfiguration(FiberAutoConfiguration.class)
    static class Imported {}

    private static SpringApplicationBuilder slice(Class<?>... sources) {
        return new SpringApplicationBuilder(sources)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties("spring.boot.enableautoconfiguration=false");
    }

    private static String placeIn(SpringApplicationBuilder slice) {
        try (ConfigurableApplicationContext context = slice.run()) {
            return context.getBean(Locator.class).locate().join();
        }
    }

    @Test
    void sliceWithAnAnnotatedBeanGetsFibersUnlessTheyAreOff() {
        assertThat(placeIn(slice(Plain.class))).isEqualTo("default");
        assertThat(placeIn(slice(Plain.class).properties("fiber.enabled=false")))
                .isEqualTo("caller");
    }

    @Test
    void beanThatItsDeclaredTypeHidesStopsStartUpWithACureThatWorks() {
        assertThatThrownBy(() -> placeIn(slice(Vague.class)))
                .rootCause()
                .hasMessageContainingAll("'locator'", "@ImportAutoConfiguration");
        assertThat(placeIn(slice(Vague.class, Imported.class))).isEqualTo("default");
    }
}
