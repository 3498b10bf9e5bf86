version: v2
modules:
  - path: proto/v0
  - path: proto/v1
lint:
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_MESSAGE
  except:
    # The wire format fixes which fields are required.
    - FIELD_NOT_REQUIRED
    # JSON carries enum values by name, and some enums start at 1 or at a real value.
    - ENUM_FIRST_VALUE_ZERO
    - ENUM_VALUE_PREFIX
    - ENUM_ZERO_VALUE_SUFFIX
    # buf does not count v0 as a version, but that is the protocol's name.
    - PACKAGE_VERSION_SUFFIX
breaking:
  use:
    - FILE
