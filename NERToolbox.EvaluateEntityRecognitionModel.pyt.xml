<metadata xml:lang="en">
  <Esri>
    <ArcGISFormat>1.0</ArcGISFormat>
  </Esri>
  <dataIdInfo>
    <idCitation>
      <resTitle>Evaluate Entity Recognition Model</resTitle>
    </idCitation>
    <idAbs>Scores a model against labelled texts, and shows its mistakes.</idAbs>
  </dataIdInfo>
  <tool name="EvaluateEntityRecognitionModel" displayname="Evaluate Entity Recognition Model" toolboxalias="ner">
    <summary>Scores a model against labelled texts, and shows its mistakes.</summary>
    <parameters>
      <param name="in_labels" displayname="Labelled Texts" type="Required" direction="Input" datatype="DEFolder or GPFeatureLayer or GPTableView or DEFeatureClass or DEFile" expression="in_labels">
        <dialogReference>Labelled texts, in any form that Train takes.</dialogReference>
      </param>
      <param name="in_model_definition_file" displayname="Input Model Definition File" type="Required" direction="Input" datatype="DEFile or DEFolder or GPString" expression="in_model_definition_file">
        <dialogReference>A .dlpk, an .emd, a model folder, a Hugging Face id, or the ready-made english-places.</dialogReference>
      </param>
      <param name="out_report" displayname="Output Report" type="Optional" direction="Output" datatype="DEFile" expression="{out_report}">
        <dialogReference>An HTML page of the scores, the confusion between labels, and the mistakes.</dialogReference>
      </param>
      <param name="model_arguments" displayname="Model Arguments" type="Optional" direction="Input" datatype="GPValueTable" expression="{model_arguments}">
        <dialogReference>Settings of the model, such as sequence_length (or seq_len), the number of tokens that it reads at once. Each kind of backbone has its own.</dialogReference>
      </param>
      <param name="text_field" displayname="Text Field" type="Optional" direction="Input" datatype="Field" expression="{text_field}">
        <dialogReference>The field that holds the text, when the input is a table. A field named Text is found by itself.</dialogReference>
      </param>
      <param name="label_fields" displayname="Label Fields" type="Optional" direction="Input" datatype="Field" expression="{label_fields}">
        <dialogReference>The fields of a table that are labels. When empty, those whose values occur in the text, except ids.</dialogReference>
      </param>
      <param name="encoding" displayname="Text Encoding" type="Optional" direction="Input" datatype="GPString" expression="{encoding}">
        <dialogReference>The encoding of text and CSV files, such as cp1251 or shift_jis. When empty, UTF-8, UTF-16 and the Windows code page are told apart.</dialogReference>
      </param>
    </parameters>
  </tool>
</metadata>
