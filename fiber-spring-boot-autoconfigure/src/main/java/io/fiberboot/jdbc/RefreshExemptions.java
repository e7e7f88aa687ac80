package io.fiberboot.jdbc;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.util.StringUtils;

/**
 * Has a Spring Cloud refresh leave a proxy alone if it would leave the data source behind it alone. Spring Cloud 4 goes by
 * the exact name of a bean's class, and would bind a running HikariCP pool again, which the pool refuses. So the names of
 * the proxies' classes are added to the setting, afresh before each refresh, which may have changed it.
 *
 * @hidden
 */
public final class RefreshExemptions implements SmartApplicationListener {
    /** The class of the event at which Spring Cloud binds beans again. */
    public static final String REFRESH = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

    private static final String SETTING = "spring.cloud.refresh.never-refreshable";
    private static final String DEFAULT = "com.zaxxer.hikari.HikariDataSource";
    private static final String SOURCE = "fiberRefreshExemptions";

    private final ConfigurableEnvironment environment;

    /** Creates the listener for a context's environment. */
    public RefreshExemptions(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        // The rebinder can also be called without an event, as over JMX.
        return type == ContextRefreshedEvent.class || type.getName().equals(REFRESH);
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public synchronized void onApplicationEvent(ApplicationEvent event) {
        MutablePropertySources sources = environment.getPropertySources();
        sources.remove(SOURCE);
        Set<String> exempt =
                new LinkedHashSet<>(StringUtils.commaDelimitedListToSet(environment.getProperty(SETTING, DEFAULT)));
        if (exempt.addAll(DataSourcePostProcessor.proxyClassesOf(exempt))) {
            sources.addFirst(new MapPropertySource(SOURCE, Map.of(SETTING, String.join(",", exempt))));
        }
    }
}
