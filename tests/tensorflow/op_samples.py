"""One sound op of each common type that shape_cases.py lacks. They are imported and never run."""

import numpy as np
import tensorflow as tf
from bare_ops import bare_op, definition_of, input_dtypes, v1

raw = tf.raw_ops
IMAGE, VOLUME, ONES = [2, 6, 6, 4], [2, 4, 4, 4, 2], [1, 1, 1, 1]
WINDOW = {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "VALID"}
WINDOW_3D = {"ksize": [1, 2, 2, 2, 1], "strides": [1, 2, 2, 2, 1], "padding": "VALID"}


def add(types, *inputs, **attrs):
    """An op of each type. An input is the shape of a Placeholder or a variable (a list), the value of a Const (a number
    or a tuple), or a tensor. Inputs that are left out are scalars."""
    for op_type in types.split():
        definition, plain = definition_of(op_type), bare_op(op_type).node[-1]
        slots = [(each, tf.as_dtype(dtype)) for each in definition.input_arg for dtype in input_dtypes(plain, each)]
        padded = [*inputs, *[[]] * len(slots)]
        tensors = [operand(argument, dtype, given) for (argument, dtype), given in zip(slots, padded, strict=False)]
        values = dict(plain.attr) | {key: attr_value(value) for key, value in attrs.items()}
        op = v1.get_default_graph().create_op(op_type, tensors, attrs=values)
    return op.outputs


def attr_value(value):
    if isinstance(value, list):
        return v1.AttrValue(list={"i": value})
    if isinstance(value, tf.TensorShape):
        return v1.AttrValue(shape=value.as_proto())
    if isinstance(value, str):
        return v1.AttrValue(s=value.encode())
    return v1.AttrValue(b=value) if isinstance(value, bool) else v1.AttrValue(i=value)


def operand(argument, dtype, given):
    if tf.is_tensor(given):
        return given
    if argument.is_ref:
        return raw.VariableV2(shape=given, dtype=dtype)
    if dtype == tf.resource:
        return raw.VarHandleOp(shape=given, dtype=tf.float32)
    if isinstance(given, list):
        return v1.placeholder(dtype, given)
    return tf.constant(np.array(given, dtype.as_numpy_dtype))


def layers():
    add("Conv2D DepthwiseConv2dNative", IMAGE, [3, 3, 4, 2], strides=ONES, padding="VALID")
    add("Conv2D", [2, 4, 6, 6], [3, 3, 2, 4], strides=[1, 1, 2, 2], padding="SAME", data_format="NCHW")
    add("QuantizedConv2D", IMAGE, [3, 3, 4, 2], strides=ONES, padding="VALID")
    add("MaxPool AvgPool MaxPoolWithArgmax QuantizedAvgPool QuantizedMaxPool", IMAGE, **WINDOW)
    add("MaxPool", IMAGE, **WINDOW | {"padding": "EXPLICIT"}, explicit_paddings=[0, 0, 1, 1, 1, 1, 0, 0])
    add("AvgPool3D MaxPool3D", VOLUME, **WINDOW_3D)
    add("Conv3DBackpropInputV2", tuple(VOLUME), [1, 1, 1, 2, 2], VOLUME)
    add("Conv3DBackpropFilterV2", VOLUME, (1, 1, 1, 2, 2), VOLUME)
    add("LRN BiasAddGrad Softmax LogSoftmax L2Loss Relu Relu6 Elu Sigmoid Tanh", IMAGE)
    add("LRNGrad ReluGrad Relu6Grad EluGrad TanhGrad SigmoidGrad ApproximateEqual", IMAGE, IMAGE, IMAGE)
    add("BiasAdd BiasAddV1 QuantizedBiasAdd", IMAGE, [4])
    add("FusedBatchNorm FusedBatchNormV3", IMAGE, [4], [4], [4], [4], is_training=False)
    add("FusedBatchNormGrad FusedBatchNormGradV3", IMAGE, IMAGE, [4], [4], [4])
    add("FakeQuantWithMinMaxVars QuantizeV2 Dequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3", IMAGE)
    add("QuantizeV2 Dequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV4", IMAGE, [4], [4], axis=3)
    add("FakeQuantWithMinMaxVarsPerChannel", IMAGE, [4], [4])
    add("InTopKV2", [3, 5], [3], 2)
    add("NthElement", [3, 5], 2)
    add("CTCLoss", [5, 2, 4], [3, 2], [3], [2])
    add("CTCGreedyDecoder CTCBeamSearchDecoder", [5, 2, 4], [2])
    add("LSTMBlockCell", [2, 3], [2, 4], [2, 4], [7, 16], [4], [4], [4], [16])
    add("BlockLSTM", 5, [5, 2, 3], [2, 4], [2, 4], [7, 16], [4], [4], [4], [16])


def arrays():
    add("ReverseV2", [2, 3, 4], (0, -1))
    add("ReverseSequence", [2, 3, 4], [2], seq_dim=1)
    add("Roll", [2, 3], (1, 1), (0, 1))
    add("Cumsum Cumprod ArgMin ExpandDims", [2, 3], 1)
    add("All Any Min EuclideanNorm ReduceJoin", [2, 3], (1,))
    add("MirrorPad PadV2 MirrorPadGrad", [3, 4], ((1, 1), (0, 1)))
    add("ClipByValue", [2, 3])
    add("Cross", [2, 3], [2, 3])
    add("Range LinSpace", 1, 6, 2)
    add("EnsureShape PlaceholderWithDefault", [2, 3], shape=tf.TensorShape([None, 3]))
    add("SpaceToBatch BatchToSpace", [4, 4, 4, 1], ((1, 1), (0, 0)), block_size=2)
    add("Gather", [4, 3], [2])
    add("ScatterNd", [4, 1], [4, 3], (5, 3))
    add("TensorScatterUpdate TensorScatterAdd", [5, 3], [4, 1], [4, 3])
    add("SegmentSum SegmentMax", [4, 3], [4])
    add("SparseSegmentSum SparseSegmentMean", [4, 3], [2], [2])
    add("SparseSegmentSumWithNumSegments SparseSegmentMeanGrad", [4, 3], [2], [2], 3)
    add("Unique UniqueWithCounts InvertPermutation Diag MatrixDiag", [4])
    add("Bincount DenseBincount", [4], 3, [4])
    add("HistogramFixedWidth", [4], [2], 3)
    add("RandomUniform RandomStandardNormal TruncatedNormal RandomUniformInt Empty", (2, 3))
    add("StatelessRandomUniform StatelessRandomNormal", (2, 3), [2])
    add("StatelessRandomUniformV2 StatelessRandomNormalV2", (2, 3), [1], [2])
    add("Multinomial", [2, 3], 4)
    add("Switch Merge StringJoin", [2, 3])
    add("Substr", [2], [2], [2])


def matrices():
    add("BatchMatMul BatchMatMulV3", [2, 3, 4], [2, 4, 5])
    add("Cholesky MatrixInverse MatrixDeterminant Lu SelfAdjointEigV2 MatrixDiagPart", [2, 3, 3])
    add("MatrixSolve MatrixTriangularSolve", [2, 3, 3], [2, 3, 1])
    add("MatrixBandPart", [2, 3, 3], 1, -1)
    add("MatrixSetDiag MatrixSetDiagV3", [2, 3, 3], [2, 3], 0)
    add("SparseToDense", [3, 2], (4, 5), [3])
    add("SparseTensorDenseMatMul", [3, 2], [3], (4, 5), [5, 2])
    add("SparseReshape", [3, 2], [2], [3])
    add("SparseReorder SparseFillEmptyRows", [3, 2], [3], [2])


def pictures():
    add("ResizeBicubic ResizeArea", IMAGE, (3, 3))
    add("AdjustContrastv2 AdjustHue AdjustSaturation RGBToHSV EncodePng", [4, 4, 3])
    add("DecodeJpeg DecodePng DecodeImage", channels=3)
    add("NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5", [5, 4], [5], 3)
    add("CombinedNonMaxSuppression", [2, 5, 1, 4], [2, 5, 3], 2, 4)
    add("FFT FFT2D Mfcc", [2, 4, 4])
    add("RFFT2D IRFFT2D", [2, 4, 4], (4, 4))
    add("DecodeWav", desired_channels=1, desired_samples=8)


def state():
    row = [4, 3]
    add("ReadVariableOp VariableShape", row)
    add("Assign AssignAdd AssignVariableOp AssignAddVariableOp AssignSubVariableOp", row, row)
    add("ResourceGather", row, [2])
    add("ResourceGatherNd", row, [2, 1])
    add("ScatterUpdate ScatterAdd ResourceScatterUpdate ResourceScatterAdd", row, [2], [2, 3])
    add("ScatterNdUpdate ResourceScatterNdUpdate ResourceScatterNdAdd", row, [2, 1], [2, 3])
    add("ApplyGradientDescent ResourceApplyGradientDescent", row, [], row)
    add("ApplyMomentum ResourceApplyMomentum ResourceApplyKerasMomentum", row, row, [], row)
    add("ApplyAdagradV2 ResourceApplyAdagradV2", row, row, [], [], row)
    add("ApplyAdam ResourceApplyAdam", row, row, row, *[[]] * 6, row)
    add("ApplyRMSProp ResourceApplyRMSProp", row, row, row, *[[]] * 4, row)
    add("SparseApplyAdagrad ResourceSparseApplyAdagrad", row, row, [], [2, 3], [2])
    add("SaveV2", [], [1], [1], row)
    add("RestoreV2", [], [1], [1])

    handle, flow = add("TensorArrayV3", 4, element_shape=tf.TensorShape([3]))
    add("TensorArrayWriteV3", handle, 0, [3], flow)
    add("TensorArrayScatterV3", handle, [4], row, flow)
    tf.add(add("TensorArrayReadV3", handle, 0, flow)[0], v1.placeholder(tf.float32, [3]))
    tf.add(add("TensorArrayGatherV3", handle, [4], flow)[0], v1.placeholder(tf.float32, row))
    table = raw.HashTableV2(key_dtype=tf.float32, value_dtype=tf.float32)
    add("LookupTableFindV2", table, row)
    add("LookupTableImportV2 InitializeTableV2", table, [4], [4])


def lists():
    for dtype in (tf.float32, tf.int32):
        empty = raw.TensorListReserve(element_shape=[-1, 3], num_elements=4, element_dtype=dtype)
        filled = raw.TensorListFromTensor(tensor=v1.placeholder(dtype, [4, 2, 3]), element_shape=[-1, 3])
        for items in (empty, filled):
            item = v1.placeholder(dtype, [2, 3])
            raw.TensorListPushBack(input_handle=items, tensor=item)
            raw.TensorListSetItem(input_handle=items, index=0, item=item)
            given = {"input_handle": items, "element_shape": [2, 3], "element_dtype": dtype}
            tf.add(raw.TensorListGetItem(**given, index=0), item)
            tf.add(raw.TensorListStack(**given), item)
            raw.TensorListGather(**given, indices=[0, 1])
            raw.TensorListPopBack(**given)


def samples():
    for add_family in (layers, arrays, matrices, pictures, state, lists):
        add_family()
