CREATE TABLE `highwater_checkpoints` (
  `consumer` int NOT NULL,
  `stage` varchar(64) COLLATE utf8mb4_0900_bin NOT NULL,
  `queue` varchar(512) COLLATE utf8mb4_0900_bin NOT NULL,
  `next_offset` bigint NOT NULL,
  `state` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  PRIMARY KEY (`consumer`,`stage`,`queue`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_checkpoints` VALUES ('1', 'handlers', 'memory/0', '14', '1/14 1/21/0 1/35/1 1/10/0 0/0/0 false 0');
INSERT INTO `highwater_checkpoints` VALUES ('1', 'mirror', 'memory/0', '14', '1/14 1/21/0 1/35/1 0/0/0 0/0/0 false 0');
CREATE TABLE `highwater_columns` (
  `table_id` int NOT NULL,
  `name` varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  `types` text COLLATE utf8mb4_0900_bin NOT NULL,
  `retired` text COLLATE utf8mb4_0900_bin NOT NULL,
  `state` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL,
  `copied` text COLLATE utf8mb4_0900_bin NOT NULL,
  PRIMARY KEY (`table_id`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_columns` VALUES ('1', 'id', 'int', '', 'PLAIN', '');
INSERT INTO `highwater_columns` VALUES ('1', 'n', 'bigint', '', 'PLAIN', '');
INSERT INTO `highwater_columns` VALUES ('1', 'note', 'longtext', '', 'PLAIN', '');
INSERT INTO `highwater_columns` VALUES ('2', 'id', 'int', '', 'PLAIN', '');
INSERT INTO `highwater_columns` VALUES ('2', 'n', 'bigint', '', 'PLAIN', '');
CREATE TABLE `highwater_consumers` (
  `id` int NOT NULL AUTO_INCREMENT,
  `name` varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  `target_id` varchar(32) COLLATE utf8mb4_0900_bin NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_consumers` VALUES ('1', 'stored', '72675be1349c');
CREATE TABLE `highwater_format` (
  `version` int NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_format` VALUES ('1');
CREATE TABLE `highwater_handled_rows` (
  `consumer` int NOT NULL,
  `queue` varchar(512) COLLATE utf8mb4_0900_bin NOT NULL,
  `row_id` varchar(36) COLLATE utf8mb4_0900_bin NOT NULL,
  `position` varbinary(24) NOT NULL,
  PRIMARY KEY (`consumer`,`queue`,`row_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `highwater_locks` (
  `id` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_locks` VALUES ('1000');
INSERT INTO `highwater_locks` VALUES ('1001');
INSERT INTO `highwater_locks` VALUES ('1002');
INSERT INTO `highwater_locks` VALUES ('1003');
INSERT INTO `highwater_locks` VALUES ('1004');
INSERT INTO `highwater_locks` VALUES ('1005');
INSERT INTO `highwater_locks` VALUES ('1006');
INSERT INTO `highwater_locks` VALUES ('1007');
INSERT INTO `highwater_locks` VALUES ('1008');
INSERT INTO `highwater_locks` VALUES ('1009');
INSERT INTO `highwater_locks` VALUES ('1010');
INSERT INTO `highwater_locks` VALUES ('1011');
INSERT INTO `highwater_locks` VALUES ('1012');
INSERT INTO `highwater_locks` VALUES ('1013');
INSERT INTO `highwater_locks` VALUES ('1014');
INSERT INTO `highwater_locks` VALUES ('1015');
INSERT INTO `highwater_locks` VALUES ('1016');
INSERT INTO `highwater_locks` VALUES ('1017');
INSERT INTO `highwater_locks` VALUES ('1018');
INSERT INTO `highwater_locks` VALUES ('1019');
INSERT INTO `highwater_locks` VALUES ('1020');
INSERT INTO `highwater_locks` VALUES ('1021');
INSERT INTO `highwater_locks` VALUES ('1022');
INSERT INTO `highwater_locks` VALUES ('1023');
INSERT INTO `highwater_locks` VALUES ('1024');
INSERT INTO `highwater_locks` VALUES ('1025');
INSERT INTO `highwater_locks` VALUES ('1026');
INSERT INTO `highwater_locks` VALUES ('1027');
INSERT INTO `highwater_locks` VALUES ('1028');
INSERT INTO `highwater_locks` VALUES ('1029');
INSERT INTO `highwater_locks` VALUES ('1030');
INSERT INTO `highwater_locks` VALUES ('1031');
INSERT INTO `highwater_locks` VALUES ('1032');
INSERT INTO `highwater_locks` VALUES ('1033');
INSERT INTO `highwater_locks` VALUES ('1034');
INSERT INTO `highwater_locks` VALUES ('1035');
INSERT INTO `highwater_locks` VALUES ('1036');
INSERT INTO `highwater_locks` VALUES ('1037');
INSERT INTO `highwater_locks` VALUES ('1038');
INSERT INTO `highwater_locks` VALUES ('1039');
INSERT INTO `highwater_locks` VALUES ('1040');
INSERT INTO `highwater_locks` VALUES ('1041');
INSERT INTO `highwater_locks` VALUES ('1042');
INSERT INTO `highwater_locks` VALUES ('1043');
INSERT INTO `highwater_locks` VALUES ('1044');
INSERT INTO `highwater_locks` VALUES ('1045');
INSERT INTO `highwater_locks` VALUES ('1046');
INSERT INTO `highwater_locks` VALUES ('1047');
INSERT INTO `highwater_locks` VALUES ('1048');
INSERT INTO `highwater_locks` VALUES ('1049');
INSERT INTO `highwater_locks` VALUES ('1050');
INSERT INTO `highwater_locks` VALUES ('1051');
INSERT INTO `highwater_locks` VALUES ('1052');
INSERT INTO `highwater_locks` VALUES ('1053');
INSERT INTO `highwater_locks` VALUES ('1054');
INSERT INTO `highwater_locks` VALUES ('1055');
INSERT INTO `highwater_locks` VALUES ('1056');
INSERT INTO `highwater_locks` VALUES ('1057');
INSERT INTO `highwater_locks` VALUES ('1058');
INSERT INTO `highwater_locks` VALUES ('1059');
INSERT INTO `highwater_locks` VALUES ('1060');
INSERT INTO `highwater_locks` VALUES ('1061');
INSERT INTO `highwater_locks` VALUES ('1062');
INSERT INTO `highwater_locks` VALUES ('1063');
INSERT INTO `highwater_locks` VALUES ('1064');
INSERT INTO `highwater_locks` VALUES ('1065');
INSERT INTO `highwater_locks` VALUES ('1066');
INSERT INTO `highwater_locks` VALUES ('1067');
INSERT INTO `highwater_locks` VALUES ('1068');
INSERT INTO `highwater_locks` VALUES ('1069');
INSERT INTO `highwater_locks` VALUES ('1070');
INSERT INTO `highwater_locks` VALUES ('1071');
INSERT INTO `highwater_locks` VALUES ('1072');
INSERT INTO `highwater_locks` VALUES ('1073');
INSERT INTO `highwater_locks` VALUES ('1074');
INSERT INTO `highwater_locks` VALUES ('1075');
INSERT INTO `highwater_locks` VALUES ('1076');
INSERT INTO `highwater_locks` VALUES ('1077');
INSERT INTO `highwater_locks` VALUES ('1078');
INSERT INTO `highwater_locks` VALUES ('1079');
INSERT INTO `highwater_locks` VALUES ('1080');
INSERT INTO `highwater_locks` VALUES ('1081');
INSERT INTO `highwater_locks` VALUES ('1082');
INSERT INTO `highwater_locks` VALUES ('1083');
INSERT INTO `highwater_locks` VALUES ('1084');
INSERT INTO `highwater_locks` VALUES ('1085');
INSERT INTO `highwater_locks` VALUES ('1086');
INSERT INTO `highwater_locks` VALUES ('1087');
INSERT INTO `highwater_locks` VALUES ('1088');
INSERT INTO `highwater_locks` VALUES ('1089');
INSERT INTO `highwater_locks` VALUES ('1090');
INSERT INTO `highwater_locks` VALUES ('1091');
INSERT INTO `highwater_locks` VALUES ('1092');
INSERT INTO `highwater_locks` VALUES ('1093');
INSERT INTO `highwater_locks` VALUES ('1094');
INSERT INTO `highwater_locks` VALUES ('1095');
INSERT INTO `highwater_locks` VALUES ('1096');
CREATE TABLE `highwater_notes` (
  `consumer` int NOT NULL,
  `name` varchar(760) COLLATE utf8mb4_0900_bin NOT NULL,
  `value` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  PRIMARY KEY (`consumer`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_notes` VALUES ('1', 'known handler journal', 'journal');
INSERT INTO `highwater_notes` VALUES ('1', 'mirror seen memory%2F0 shop.items', '1 1 1/10/0');
INSERT INTO `highwater_notes` VALUES ('1', 'mirror seen memory%2F0 shop.totals', '2 1 1/10/0');
INSERT INTO `highwater_notes` VALUES ('1', 'mirror swept  shop.items', '1');
INSERT INTO `highwater_notes` VALUES ('1', 'mirror swept  shop.totals', '2');
INSERT INTO `highwater_notes` VALUES ('1', 'mirror target  shop.items', '1');
INSERT INTO `highwater_notes` VALUES ('1', 'mirror target  shop.totals', '2');
CREATE TABLE `highwater_parked` (
  `consumer` int NOT NULL,
  `id` varchar(700) COLLATE utf8mb4_0900_bin NOT NULL,
  `queue` varchar(512) COLLATE utf8mb4_0900_bin NOT NULL,
  `queue_offset` bigint NOT NULL,
  `source_table` varchar(512) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `position` varbinary(24) NOT NULL,
  `handler` text COLLATE utf8mb4_0900_bin,
  `row_id` text COLLATE utf8mb4_0900_bin,
  `cause` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  `body` longblob NOT NULL,
  `parked_at` timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
  PRIMARY KEY (`consumer`,`id`),
  KEY `consumer` (`consumer`,`position`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_parked` VALUES ('1', '5372f713-cc05-3905-a287-a4452d6f7a3b', 'memory/0', '10', 'shop.totals', x'000000000000000100000000000000190000000000000001', NULL, NULL, 'Data truncation: Out of range value for column \'n\' at row 1', x'7B22686967687761746572223A7B2276223A312C22736571223A5B312C31312C312C31302C315D2C22706F73223A5B312C32352C315D2C227461626C65223A7B226E616D65223A2273686F702E746F74616C73222C226469616C656374223A22706F737467726573716C222C226B6579223A5B226964225D2C22636F6C756D6E73223A7B226964223A22696E74333220696E7465676572222C226E223A22696E74363420626967696E74227D7D7D2C226265666F7265223A6E756C6C2C226166746572223A7B226964223A312C226E223A333030303030303030307D2C22736F75726365223A7B22636F6E6E6563746F72223A22706F737467726573716C222C226E616D65223A226D656D6F7279222C22736368656D61223A2273686F70222C227461626C65223A22746F74616C73222C2274735F6D73223A307D2C226F70223A2275222C2274735F6D73223A307D', '2027-01-01 01:59:31');
CREATE TABLE `highwater_row_marks` (
  `table_id` int NOT NULL,
  `row_key` varbinary(256) NOT NULL,
  `deleted_at` varbinary(24) NOT NULL,
  `row_version` varbinary(24) NOT NULL,
  `older_columns` mediumblob NOT NULL,
  PRIMARY KEY (`table_id`,`row_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_row_marks` VALUES ('1', x'32', x'0000000000000001000000000000001E0000000000000001', x'000000000000000000000000000000000000000000000000', x'');
INSERT INTO `highwater_row_marks` VALUES ('1', x'33', x'000000000000000000000000000000000000000000000000', x'000000000000000100000000000000230000000000000001', x'00046E6F74650000000000000001000000000000000A0000000000000000');
CREATE TABLE `highwater_staged` (
  `table_id` int NOT NULL,
  `snapshot` varbinary(24) NOT NULL,
  `id` varchar(36) COLLATE utf8mb4_0900_bin NOT NULL,
  `body` longblob NOT NULL,
  PRIMARY KEY (`table_id`,`snapshot`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `highwater_tables` (
  `id` int NOT NULL AUTO_INCREMENT,
  `consumer` int NOT NULL,
  `source_table` varchar(512) COLLATE utf8mb4_0900_bin NOT NULL,
  `target_table` varchar(512) COLLATE utf8mb4_0900_bin NOT NULL,
  `floor` varbinary(24) NOT NULL,
  `swept_at` varbinary(24) NOT NULL,
  `revision` int NOT NULL,
  `created` tinyint(1) NOT NULL,
  `left_out` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  `key_columns` text COLLATE utf8mb4_0900_bin NOT NULL,
  `former_key` text COLLATE utf8mb4_0900_bin NOT NULL,
  `keyed_at` varbinary(24) NOT NULL,
  `absent` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  `recalled` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  `copied_at` varbinary(24) NOT NULL,
  `tampered` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `target_table` (`target_table`),
  UNIQUE KEY `consumer` (`consumer`,`source_table`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `highwater_tables` VALUES ('1', '1', 'shop.items', 'stored_bookkeeping.items', x'0000000000000001000000000000000A0000000000000000', x'0000000000000001000000000000000A0000000000000000', '0', '1', '', 'id', '', x'000000000000000000000000000000000000000000000000', '', '', x'000000000000000000000000000000000000000000000000', '0');
INSERT INTO `highwater_tables` VALUES ('2', '1', 'shop.totals', 'stored_bookkeeping.totals', x'0000000000000001000000000000000A0000000000000000', x'0000000000000001000000000000000A0000000000000000', '0', '0', '', 'id', '', x'000000000000000000000000000000000000000000000000', '', '', x'000000000000000000000000000000000000000000000000', '0');
CREATE TABLE `items` (
  `id` int NOT NULL,
  `n` bigint DEFAULT NULL,
  `note` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin,
  `_hw_version` binary(24) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `items` VALUES ('1', '32', 'b', x'000000000000000100000000000000200000000000000001');
INSERT INTO `items` VALUES ('3', '35', 'copied', x'000000000000000100000000000000230000000000000001');
CREATE TABLE `journal` (
  `seen` bigint DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO `journal` VALUES ('20');
INSERT INTO `journal` VALUES ('30');
INSERT INTO `journal` VALUES ('32');
INSERT INTO `journal` VALUES ('35');
CREATE TABLE `totals` (
  `id` int NOT NULL,
  `n` int DEFAULT NULL,
  `_hw_version` binary(24) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
