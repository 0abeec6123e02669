include $(sort $(wildcard $(BR2_EXTERNAL_TEASEL_PATH)/package/*/*.mk))
