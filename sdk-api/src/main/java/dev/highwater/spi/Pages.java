package dev.highwater.spi;

import java.util.List;

/** A table's rows, a bounded number of bytes at a time. Calls come from one thread at a time. */
public interface Pages<T> {
  /** Returns up to {@code most} further rows, and none only at the end. */
  List<T> next(int most);
}
