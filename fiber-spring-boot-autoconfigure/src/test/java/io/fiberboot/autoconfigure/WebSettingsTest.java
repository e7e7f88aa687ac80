package io.fiberboot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.web.Requests;
import io.fiberboot.internal.web.ServerCustomizer;
import jakarta.servlet.Filter;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.web.MockServletContext;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

class WebSettingsTest {
    private static final AutoConfigurations FIBERS =
            AutoConfigurations.of(FiberAutoConfiguration.class, FiberWebAutoConfiguration.class);

    @EnableWebMvc
    @RestController
    static class Reports {
        @GetMapping("/reports/1")
        String report() {
            return "priority " + FiberContext.active().properties().getPriority();
        }
    }

    private final WebApplicationContextRunner runner =
            new WebApplicationContextRunner().withConfiguration(FIBERS).withPropertyValues("fiber.web.enabled=yes");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.priority=1                  | The route fiber.web.routes.a has no path
            a.path=/a/{                   | fiber.web.routes.a.path = '/a/{' does not parse
            a.path=/a, /b                 | is not one plain path
            a.path=/a?format=pdf          | is not one plain path
            a.path=/a & a.priority=high   | fiber.web.routes.a.priority = 'high' is no priority
            a.path=/a & a.method=FETCH    | fiber.web.routes.a.method = 'FETCH' is not valid
            a.path=/a & a.group=mail      | fiber.web.routes.a.group names the unknown group 'mail'
            a.path=/a & a.max-wait=5      | duration with its unit
            a.pth=/a                      | has an unknown key
            a.path=/{x} & b.path=/{y}     | are both for
            """)
    void badRouteStopsStartUp(String settings, String message) {
        runner.withPropertyValues(("fiber.web.routes." + settings.replace("& ", "&fiber.web.routes.")).split(" &", -1))
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }

    @Test
    void routeFromVariablesHoldsUnderMockMvcAndLeavesTheThreadAsItWas() {
        Map<String, Object> variables = Map.of(
                "FIBER_WEB_ROUTES_BIG_REPORTS_PATH", "reports/**", "FIBER_WEB_ROUTES_BIG_REPORTS_PRIORITY", "-4");
        runner.withUserConfiguration(Reports.class)
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                .run(context -> {
                    Filter filter = ((FilterRegistrationBean<?>) context.getBean("fiberFirstFilter")).getFilter();
                    MockMvcBuilders.webAppContextSetup(context)
                            .addFilters(filter)
                            .build()
                            .perform(get("/reports/1"))
                            .andExpect(content().string("priority -4"));
                    assertThat(FiberContext.active().properties().getPriority()).isZero();
                });
    }

    @Test
    void isOffByDefault() {
        new WebApplicationContextRunner()
                .withConfiguration(FIBERS)
                .run(context -> assertThat(context).doesNotHaveBean(Requests.class));
    }

    @Test
    void otherServersAreRefusedAtStartUp() {
        assertThatThrownBy(() -> new ServerCustomizer(() -> null).customize(new WebServerFactory() {}))
                .hasMessageContaining("embedded Tomcat or Jetty");
        new ReactiveWebApplicationContextRunner()
                .withConfiguration(FIBERS)
                .withPropertyValues("fiber.web.enabled=true")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("reactive application"));
        runner.withInitializer(context -> context.setServletContext(new MockServletContext() {
                    @Override
                    public String getServerInfo() {
                        return "WildFly";
                    }
                }))
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("on fibers in WildFly"));
    }
}
