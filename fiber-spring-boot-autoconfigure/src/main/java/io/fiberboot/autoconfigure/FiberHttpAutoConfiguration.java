package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.http.ApachePostProcessor;
import io.fiberboot.internal.http.ClientCustomizers;
import io.fiberboot.internal.http.FeignHeaders;
import io.fiberboot.internal.http.Peers;
import io.fiberboot.internal.http.RedirectPostProcessor;
import io.fiberboot.observe.HttpMeters;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;

/** Has outgoing HTTP calls get their connections in priority order, and tell peers their priority and deadline. */
@AutoConfiguration(after = FiberAutoConfiguration.class)
@ConditionalOnBean(FiberSchedulers.class)
public final class FiberHttpAutoConfiguration {
    /** It came with HttpClient 5.4, which is the oldest that will do. */
    private static final String APACHE = "org.apache.hc.client5.http.EndpointInfo";

    private static final String SPRING_WEB = "org.springframework.web.client.RestClient";

    FiberHttpAutoConfiguration() {}

    @Bean
    Peers fiberPeers(FiberConfigurationProperties properties) {
        return new Peers(properties.http().peers());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = SPRING_WEB)
    @Import(ClientCustomizers.class)
    static class Headers {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        @ConditionalOnClass(name = "org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder")
        static RedirectPostProcessor fiberRedirectPostProcessor(ConfigurableListableBeanFactory beans) {
            return new RedirectPostProcessor(beans);
        }

        private Headers() {}
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "feign.RequestInterceptor")
    static class Feign {
        @Bean
        FeignHeaders fiberFeignHeaders(Peers peers) {
            return new FeignHeaders(peers);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = APACHE)
    static class Pools {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static ApachePostProcessor fiberApachePostProcessor(ConfigurableListableBeanFactory beans) {
            return new ApachePostProcessor(
                    () -> beans.getBean(FiberConfigurationProperties.class)
                            .http()
                            .enabled(),
                    () -> beans.getBean(Peers.class));
        }

        private Pools() {}
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(value = MeterRegistry.class, name = APACHE)
    static class Meters {
        @Bean
        @Lazy(false)
        HttpMeters fiberHttpMeters(
                ApachePostProcessor pools,
                Peers peers,
                FiberConfigurationProperties properties,
                ObjectProvider<MeterRegistry> registries) {
            HttpMeters meters =
                    new HttpMeters(peers, properties.http().enabled() ? Registries.of(registries) : List.of());
            pools.addListener(meters);
            return meters;
        }
    }
}
