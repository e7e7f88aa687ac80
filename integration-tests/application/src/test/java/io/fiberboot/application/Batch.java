package io.fiberboot.application;

import java.util.Properties;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.converter.DefaultJobParametersConverter;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.launch.support.TaskExecutorJobLauncher;
import org.springframework.batch.core.partition.support.SimplePartitioner;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.support.JobRepositoryFactoryBean;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.core.step.tasklet.Tasklet;
import org.springframework.core.task.TaskExecutor;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** A job of one partitioned step. It names only types that are in the same package in Spring Batch 5 and 6. */
final class Batch {
    private Batch() {}

    static BatchStatus runPartitions(int partitions, TaskExecutor executor, Runnable work) throws Exception {
        EmbeddedDatabase database = new EmbeddedDatabaseBuilder()
                .setType(EmbeddedDatabaseType.H2)
                .generateUniqueName(true)
                .addScript("org/springframework/batch/core/schema-h2.sql")
                .build();
        try {
            JdbcTransactionManager transactions = new JdbcTransactionManager(database);
            JobRepositoryFactoryBean factory = new JobRepositoryFactoryBean();
            factory.setDataSource(database);
            factory.setTransactionManager(transactions);
            factory.afterPropertiesSet();
            JobRepository repository = factory.getObject();
            Tasklet once = (_, _) -> {
                work.run();
                return null;
            };
            var step = new StepBuilder("import", repository)
                    .partitioner("part", new SimplePartitioner())
                    .step(new StepBuilder("part", repository)
                            .tasklet(once, transactions)
                            .build())
                    .gridSize(partitions)
                    .taskExecutor(executor)
                    .build();
            TaskExecutorJobLauncher launcher = new TaskExecutorJobLauncher();
            launcher.setJobRepository(repository);
            launcher.afterPropertiesSet();
            var noParameters = new DefaultJobParametersConverter().getJobParameters(new Properties());
            return launcher.run(
                            new JobBuilder("nightly", repository).start(step).build(), noParameters)
                    .getStatus();
        } finally {
            database.shutdown();
        }
    }
}
