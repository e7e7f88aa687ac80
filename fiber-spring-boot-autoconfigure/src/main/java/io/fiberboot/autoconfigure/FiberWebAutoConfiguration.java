package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.aop.FiberPriorityAspect;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.web.CorsHeaders;
import io.fiberboot.internal.web.FirstFilter;
import io.fiberboot.internal.web.HandlerScope;
import io.fiberboot.internal.web.Handlers;
import io.fiberboot.internal.web.LastFilter;
import io.fiberboot.internal.web.Requests;
import io.fiberboot.internal.web.ReturnValues;
import io.fiberboot.internal.web.RouteInterceptor;
import io.fiberboot.internal.web.RouteTable;
import io.fiberboot.internal.web.Routes;
import io.fiberboot.internal.web.ServerCustomizer;
import io.fiberboot.observe.RequestMeters;
import io.fiberboot.web.FiberRequestClassifier;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.ServletContext;
import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.handler.MappedInterceptor;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Runs requests on fibers. The server and its filters are created before all other beans, so they look up what they need
 * only when the first request comes.
 */
@AutoConfiguration(after = FiberAutoConfiguration.class)
@ConditionalOnBean(FiberSchedulers.class)
@Conditional(FiberWebAutoConfiguration.OnEnabled.class)
public final class FiberWebAutoConfiguration {
    FiberWebAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Servlets {
        private static final String ACTUATOR =
                "org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType";

        @Bean
        static ServerCustomizer fiberServerCustomizer(ObjectProvider<Requests> requests) {
            return new ServerCustomizer(SingletonSupplier.of(requests::getObject));
        }

        @Bean
        static WebServerFactoryCustomizer<WebServerFactory> fiberEarlyServerCustomizer(ServerCustomizer customizer) {
            return customizer.afterSpringBoots();
        }

        @Bean
        static ServerShutdown fiberServerShutdown(ServerCustomizer customizer, SchedulerFactory schedulers) {
            return new ServerShutdown(customizer, schedulers.longLivedTasks());
        }

        @Bean
        static BeanDefinitionRegistryPostProcessor fiberRequestTaskExecutorRegistrar() {
            return RequestTaskExecutor::replaceBoots;
        }

        @Bean
        static FilterRegistrationBean<FirstFilter> fiberFirstFilter(ObjectProvider<Requests> requests) {
            return FirstFilter.registration(SingletonSupplier.of(requests::getObject));
        }

        @Bean
        static FilterRegistrationBean<LastFilter> fiberLastFilter() {
            return LastFilter.registration();
        }

        @Bean
        @Lazy(false)
        Requests fiberRequests(
                FiberSchedulers schedulers,
                FiberConfigurationProperties properties,
                ServerCustomizer customizer,
                ObjectProvider<Handlers> controllers,
                ObjectProvider<FiberRequestClassifier> classifier,
                ObjectProvider<ServletContext> servletContext,
                Environment environment,
                ListableBeanFactory beans) {
            if (customizer.server() == null) {
                servletContext.ifAvailable(Servlets::requireMock);
            }
            WebSettings settings = new WebSettings(new References(schedulers, properties), environment);
            settings.warnOfThreadLimit(customizer.server());
            Handlers handlers = controllers.getIfAvailable();
            Routes routes = new Routes(
                    settings.mappings(handlers == null ? PathPatternParser.defaultInstance : handlers.parser()),
                    ClassUtils.isPresent(ACTUATOR, Servlets.class.getClassLoader())
                            ? ProbePaths.ofApplication(beans, environment)
                            : List.of());
            return new Requests(
                    settings.manager(),
                    settings.limit(customizer.server()),
                    properties.web().dropAbandoned(),
                    routes,
                    handlers,
                    classifier.getIfAvailable(),
                    CorsHeaders.of(beans));
        }

        @Bean
        RouteTable fiberRouteTable(Requests requests) {
            return requests.routeTable();
        }

        /** Under MockMvc there is no server, and a request has its priority on the test's own thread. */
        private static void requireMock(ServletContext context) {
            if (!context.getServerInfo().equals("MockServletContext")) {
                throw ServerCustomizer.unsupported(context.getServerInfo() + ", which the application has not started");
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(DispatcherServlet.class)
        static class Controllers {
            @Bean
            Handlers fiberHandlers(ObjectProvider<RequestMappingHandlerMapping> mappings, FiberPriorityAspect aspect) {
                return new Handlers(mappings.orderedStream().toList(), aspect);
            }

            /** Every handler mapping finds such a bean, and puts it before the application's interceptors. */
            @Bean
            static MappedInterceptor fiberInterceptor(RouteInterceptor check) {
                return new MappedInterceptor(null, check);
            }

            @Bean
            static RouteInterceptor fiberRouteInterceptor() {
                return new RouteInterceptor();
            }

            @Bean
            static ReturnValues fiberReturnValues() {
                return new ReturnValues();
            }

            @Bean
            static HandlerScope fiberHandlerScope() {
                return new HandlerScope();
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(MeterRegistry.class)
        static class Meters {
            @Bean
            @Lazy(false)
            RequestMeters fiberRequestMeters(Requests requests, ObjectProvider<MeterRegistry> registries) {
                return RequestMeters.publish(requests, Registries.of(registries));
            }
        }
    }

    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static BeanFactoryPostProcessor fiberReactiveRefusal() {
        return _ -> {
            throw new FiberSetupException(
                    "The setting fiber.web.enabled = 'true' cannot run the requests of a reactive application on fibers.",
                    "Use a servlet application on an embedded Tomcat or Jetty, or remove the setting.");
        };
    }

    /** Spring's own condition would take "yes" for false. */
    static final class OnEnabled extends SpringBootCondition {
        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment environment = context.getEnvironment();
            boolean enabled = SettingsReader.isEnabled(environment)
                    && SettingsReader.read(environment).web().enabled();
            return new ConditionOutcome(enabled, "fiber.web.enabled is " + enabled);
        }
    }
}
