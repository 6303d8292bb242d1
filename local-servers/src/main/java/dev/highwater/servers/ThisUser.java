package dev.highwater.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** The user that this JVM runs as. */
final class ThisUser {
  static final long UID = ownUid();
  static final boolean ROOT = UID == 0;

  private ThisUser() {}

  /**
   * Makes a folder for unpacked programs that only this user can change. Its name is predictable,
   * so one that someone else made could hold their programs.
   */
  static void claim(Path cache) throws IOException {
    Files.createDirectories(
        cache, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    if (ownerOf(cache) != UID) {
      throw new IllegalStateException(cache + " belongs to another user. Have it removed.");
    }
    Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  // JDK 17's UnixSystem reports 0 for a user with no entry in /etc/passwd, as in many containers.
  private static long ownUid() {
    Path probe = Folders.temporary("highwater-uid-");
    try {
      return ownerOf(probe);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Folders.delete(probe);
    }
  }

  private static long ownerOf(Path path) throws IOException {
    return ((Number) Files.getAttribute(path, "unix:uid", LinkOption.NOFOLLOW_LINKS)).longValue();
  }
}
