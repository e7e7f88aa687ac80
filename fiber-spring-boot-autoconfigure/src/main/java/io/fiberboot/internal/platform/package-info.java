/**
 * Everything that rests on the JDK's internals or on the operating system. Not for applications.
 *
 * <ul>
 *   <li>Virtual threads: {@code VirtualThreads} creates them on our executors, {@code FallbackPool} runs those that no
 *       carrier does on a {@code GrowingPool}, and {@code WakeCause} tells what woke one.
 *   <li>Platform threads: {@code ThreadLauncher} and {@code ManagerThreads} start them, {@code OsPriority} sets their
 *       priority, and {@code OsThread} and {@code Watchdog} tell whether one is blocked.
 *   <li>The JVM: {@code StackSpace} and {@code Preloader} prepare for a full stack and a full heap.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.platform;

import org.jspecify.annotations.NullMarked;
