/** What poison records cost a job that sets them aside. */
@NullMarked
package dev.strobe.benchmarks.poison;

import org.jspecify.annotations.NullMarked;
