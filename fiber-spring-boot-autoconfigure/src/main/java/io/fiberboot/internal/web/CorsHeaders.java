package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletContextInitializerBeans;
import org.springframework.http.HttpHeaders;
import org.springframework.util.ClassUtils;
import org.springframework.util.MultiValueMap;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.cors.CorsUtils;
import org.springframework.web.cors.DefaultCorsProcessor;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;
import org.springframework.web.util.UriComponentsBuilder;

/**
 * Gives a refusal the CORS headers that the application would have sent, without which a browser hides it from the
 * script. It asks the application's {@code CorsFilter}s, Spring Security's and then Spring MVC, and runs no other filter.
 */
public final class CorsHeaders {
    /** For a server that no script talks to. */
    public static final CorsHeaders NONE = new CorsHeaders(List::of);

    private static final Log log = LogFactory.getLog(CorsHeaders.class);
    private static final String SECURITY_CHAIN = "org.springframework.security.web.SecurityFilterChain";
    private static final String MVC = "org.springframework.web.servlet.HandlerMapping";

    private final Supplier<List<Source>> sources;

    private interface Source {
        void apply(HttpServletRequest request, HttpServletResponse response) throws Exception;
    }

    private CorsHeaders(Supplier<List<Source>> sources) {
        this.sources = sources;
    }

    /** Looks at the beans when it is first needed. */
    public static CorsHeaders of(ListableBeanFactory beans) {
        return new CorsHeaders(SingletonSupplier.of(() -> {
            List<Source> sources = new ArrayList<>(ofFilters(beans));
            ClassLoader loader = CorsHeaders.class.getClassLoader();
            if (ClassUtils.isPresent(SECURITY_CHAIN, loader)) {
                sources.add(ofSecurity(beans, ClassUtils.resolveClassName(SECURITY_CHAIN, loader)));
            }
            if (ClassUtils.isPresent(MVC, loader)) {
                sources.add(new Controllers(beans));
            }
            return sources;
        }));
    }

    /** Returns whether the response now allows the request's origin. If that is forbidden, it may have been committed. */
    boolean addTo(HttpServletRequest request, HttpServletResponse response) {
        try {
            if (CorsUtils.isCorsRequest(request)) {
                for (Source source : sources.get()) {
                    if (!isAllowed(response) && !response.isCommitted()) {
                        source.apply(new WithoutBody(request), response);
                    }
                }
            }
        } catch (Exception failure) {
            log.debug("Found no CORS configuration for a refused request", failure);
        }
        return isAllowed(response);
    }

    private static boolean isAllowed(HttpServletResponse response) {
        return response.containsHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN);
    }

    private static List<Source> ofFilters(ListableBeanFactory beans) {
        List<Source> sources = new ArrayList<>();
        for (Object initializer : new ServletContextInitializerBeans(beans)) {
            if (initializer instanceof FilterRegistrationBean<?> registration
                    && registration.isEnabled()
                    && registration.getFilter() instanceof CorsFilter filter) {
                Collection<String> patterns = registration.getUrlPatterns();
                sources.add((request, response) -> {
                    if (patterns.isEmpty() || patterns.stream().anyMatch(covering(request))) {
                        run(filter, request, response);
                    }
                });
            }
        }
        return sources;
    }

    /** In a servlet's pattern, {@code /a/*} covers {@code /a} too. */
    private static Predicate<String> covering(HttpServletRequest request) {
        String path = request.getServletPath() + Objects.toString(request.getPathInfo(), "");
        return pattern -> PatternMatchUtils.simpleMatch(pattern, path) || pattern.equals(path + "/*");
    }

    /** Only the first chain that matches counts. The library is not compiled against Spring Security's web module. */
    private static Source ofSecurity(ListableBeanFactory beans, Class<?> chainType) {
        List<?> chains = beans.getBeanProvider(chainType).orderedStream().toList();
        Method matches = requireNonNull(ReflectionUtils.findMethod(chainType, "matches", HttpServletRequest.class));
        Method getFilters = requireNonNull(ReflectionUtils.findMethod(chainType, "getFilters"));
        return (request, response) -> {
            for (Object chain : chains) {
                if ((Boolean) matches.invoke(chain, request)) {
                    for (Object filter : (List<?>) getFilters.invoke(chain)) {
                        if (filter instanceof CorsFilter cors) {
                            run(cors, request, response);
                        }
                    }
                    return;
                }
            }
        };
    }

    private static void run(Filter filter, HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        filter.doFilter(request, response, (_, _) -> {});
    }

    /** A handler's chain has the global configuration and {@code @CrossOrigin} combined. */
    private static final class Controllers implements Source {
        private final List<HandlerMapping> mappings;

        Controllers(ListableBeanFactory beans) {
            this.mappings =
                    beans.getBeanProvider(HandlerMapping.class).orderedStream().toList();
        }

        @Override
        public void apply(HttpServletRequest request, HttpServletResponse response) throws Exception {
            ServletRequestPathUtils.parseAndCache(request);
            for (HandlerMapping mapping : mappings) {
                HandlerExecutionChain chain = mapping.getHandler(request);
                if (chain != null) {
                    List<Object> parts = new ArrayList<>(chain.getInterceptorList());
                    parts.add(chain.getHandler());
                    for (Object part : parts) {
                        if (part instanceof CorsConfigurationSource source) {
                            new DefaultCorsProcessor()
                                    .processRequest(source.getCorsConfiguration(request), request, response);
                            return;
                        }
                    }
                    return;
                }
            }
        }
    }

    /** Has only the query's parameters. To find a form's, the server would wait for the client to send all of it. */
    private static final class WithoutBody extends HttpServletRequestWrapper {
        WithoutBody(HttpServletRequest request) {
            super(request);
        }

        private MultiValueMap<String, String> query() {
            return UriComponentsBuilder.newInstance()
                    .query(getQueryString())
                    .build()
                    .getQueryParams();
        }

        @Override
        public @Nullable String getParameter(String name) {
            return query().getFirst(name);
        }

        @Override
        public String @Nullable [] getParameterValues(String name) {
            return getParameterMap().get(name);
        }

        @Override
        public Enumeration<String> getParameterNames() {
            return Collections.enumeration(query().keySet());
        }

        @Override
        public Map<String, String[]> getParameterMap() {
            return query().entrySet().stream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, entry -> entry.getValue().toArray(String[]::new)));
        }
    }
}
