"""The input geometry and output channels of both networks. Their layers are in the model file."""

# The prefixes of the networks' keys in the model file. They are part of the file format.
PROPOSAL_PREFIX, REFINEMENT_PREFIX = "spotter", "inspector"

# The proposal network is fully convolutional. For each cell of CELL_SIZE x CELL_SIZE pixels it
# predicts the logit of lying on a line's centerline, log(line height / REFERENCE_HEIGHT), the
# cosine and sine of twice the line's angle, the offset to the centerline in line heights, and the
# logit of containing text too small to resolve, which triggers a pass at a higher resolution.
CELL_SIZE = 4
REFERENCE_HEIGHT = 20.0
CENTERLINE_LOGIT, LOG_HEIGHT, COS_2_ANGLE, SIN_2_ANGLE, OFFSET_X, OFFSET_Y, SMALL_TEXT_LOGIT = (
    range(7)
)
CELL_CHANNELS = 8  # 7, padded to the convolution kernel's channel multiple
# The last layer outputs 2 x 2 cells per position (a pixel shuffle), which is far cheaper than
# convolving at the cells' stride.

# The refinement network takes crops of CROP_HEIGHT rows, in which a candidate is CROP_TEXT_HEIGHT
# high. For each column of COLUMN_WIDTH pixels it predicts the logits of lying in a line and in a
# word, and the top and bottom of that line and word, in candidate heights below the crop's center.
CROP_HEIGHT, CROP_TEXT_HEIGHT = 32, 16
COLUMN_WIDTH = 2
REFINEMENT_STRIDE = 4
LINE_LOGIT, WORD_LOGIT, LINE_TOP, LINE_BOTTOM, WORD_TOP, WORD_BOTTOM = range(6)
COLUMN_CHANNELS = 8  # 6, padded to the convolution kernel's channel multiple
