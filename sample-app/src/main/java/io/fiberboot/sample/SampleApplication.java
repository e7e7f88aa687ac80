package io.fiberboot.sample;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.core.env.Environment;

/** Starts the sample. Fibers need nothing here: the starter and {@code application.yml} set them up. */
@SpringBootApplication
public class SampleApplication {
    private static final Logger log = LoggerFactory.getLogger(SampleApplication.class);

    public static void main(String[] args) {
        Environment environment =
                SpringApplication.run(SampleApplication.class, args).getEnvironment();
        log.info(environment.resolvePlaceholders("Open http://${server.address}:${local.server.port}/ in a browser"));
    }
}
