/** Internal: turns measurements into Markdown. */
@NullMarked
package dev.strobe.benchmarks.report;

import org.jspecify.annotations.NullMarked;
