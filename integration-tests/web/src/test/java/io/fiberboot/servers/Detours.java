package io.fiberboot.servers;

import static io.fiberboot.servers.Shop.here;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.ModelAndView;

/** Requests that end up at another handler than their path suggests. */
@RestController
@Import(Origins.class)
class Detours {
    @GetMapping("/forward")
    @FiberPriority(-1)
    ModelAndView forward(@RequestParam String to) {
        return new ModelAndView("forward:" + to);
    }

    @GetMapping("/include")
    @FiberPriority(-1)
    void include(@RequestParam String to, HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        response.setContentType("text/plain");
        request.getRequestDispatcher(to).include(request, response);
        response.getOutputStream().write(here().getBytes(UTF_8));
    }

    @GetMapping("/dispatch")
    @FiberPriority(-1)
    void dispatch(@RequestParam String to, HttpServletRequest request, HttpServletResponse response) {
        request.startAsync(request, response).dispatch(to);
    }

    @GetMapping(path = "/siblings/all", params = "export")
    @FiberPriority(priority = -10, group = "exports")
    String export() {
        return here();
    }

    @GetMapping(path = "/siblings/{which}", produces = "text/csv")
    @FiberPriority(priority = -10, group = "exports")
    String table() {
        return here();
    }

    @GetMapping(path = "/siblings/{which}", produces = "text/plain")
    String text() {
        return here();
    }

    @GetMapping("/download")
    void download(HttpServletResponse response) {
        response.setContentLength(1 << 20);
        throw new FiberRejectedException(Reason.QUEUE_FULL, "There is no room.");
    }

    /** Adds a header outside the starter's filters, which arrives only if nothing has been sent by then. */
    @Bean
    FilterRegistrationBean<Filter> lastWord() {
        FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>((request, response, chain) -> {
            chain.doFilter(request, response);
            ((HttpServletResponse) response).setHeader("Last-Word", "yes");
        });
        registration.addUrlPatterns("/download");
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
        return registration;
    }

    @Bean
    ServletRegistrationBean<HttpServlet> otherServlet() {
        return new ServletRegistrationBean<>(new Other(), "/servlet/*");
    }

    @SuppressWarnings("serial")
    private static final class Other extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getOutputStream().write(here().getBytes(UTF_8));
        }
    }
}
