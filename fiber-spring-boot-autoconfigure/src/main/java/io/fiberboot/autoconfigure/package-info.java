/**
 * Turns {@code fiber.*} settings into beans, and ties the schedulers to the life of the application context.
 *
 * <ul>
 *   <li>Settings: {@code FiberConfigurationProperties} declares them, and {@code SettingsReader} binds them, with
 *       {@code SettingKeys} for the keys and {@code SettingConverter} for the values.
 *   <li>Beans: {@code FiberAutoConfiguration} is the entry. {@code SchedulerRegistrar} defines each scheduler's beans,
 *       {@code SchedulerFactory} makes them, and {@code FiberTaskExecutor} is the executor among them.
 *   <li>{@code References} finds what a setting names, and {@code LiveSettings} applies the limits that may change.
 *   <li>The web: {@code FiberWebAutoConfiguration} for the application's server, and
 *       {@code FiberManagementConfiguration} for the actuator's own. {@code WebSettings} and {@code ProbePaths} feed them.
 *   <li>Shutdown: {@code FiberLifecycle} drains the schedulers. It lets the tasks of {@code LateBeans} submit, and does
 *       not wait for {@code LongLivedTasks}.
 * </ul>
 */
@NullMarked
package io.fiberboot.autoconfigure;

import org.jspecify.annotations.NullMarked;
