<metadata xml:lang="en">
  <Esri>
    <ArcGISFormat>1.0</ArcGISFormat>
  </Esri>
  <dataIdInfo>
    <idCitation>
      <resTitle>Pretrain Entity Backbone</resTitle>
    </idCitation>
    <idAbs>Teaches a text encoder many concepts, so that it needs fewer labels as Train's backbone.</idAbs>
  </dataIdInfo>
  <tool name="PretrainEntityBackbone" displayname="Pretrain Entity Backbone" toolboxalias="ner">
    <summary>Teaches a text encoder many concepts, so that it needs fewer labels as Train's backbone.</summary>
    <parameters>
      <param name="in_folder" displayname="Input Folder or Table" type="Required" direction="Input" datatype="DEFolder or GPFeatureLayer or GPTableView or DEFeatureClass or DEFile" expression="in_folder">
        <dialogReference>Labelled data sets or saved annotations. With an annotator, unlabelled texts.</dialogReference>
      </param>
      <param name="out_backbone" displayname="Output Backbone" type="Required" direction="Output" datatype="DEFolder" expression="out_backbone">
        <dialogReference>The folder to give as Train's model backbone.</dialogReference>
      </param>
      <param name="model_backbone" displayname="Model Backbone" type="Optional" direction="Input" datatype="GPString" expression="{model_backbone}">
        <dialogReference>The text encoder to start from: one of the list, any Hugging Face id, or a folder.</dialogReference>
      </param>
      <param name="annotator" displayname="Annotator" type="Optional" direction="Input" datatype="GPString" expression="{annotator}">
        <dialogReference>The chat model that labels the texts with concepts of its own: mistral, a Hugging Face id, a folder, or its name on a server.</dialogReference>
      </param>
      <param name="model_arguments" displayname="Model Arguments" type="Optional" direction="Input" datatype="GPValueTable" expression="{model_arguments}">
        <dialogReference>Settings of the annotator, such as server.</dialogReference>
      </param>
      <param name="out_annotations" displayname="Output Annotations" type="Optional" direction="Output" datatype="DEFile" expression="{out_annotations}">
        <dialogReference>A file of the annotator's answers, which a later run takes as its input.</dialogReference>
      </param>
      <param name="max_words" displayname="Most Words" type="Optional" direction="Input" datatype="GPLong" expression="{max_words}">
        <dialogReference>The size of the random sample to learn from. When empty, 400,000 words; with an annotator, 50,000.</dialogReference>
      </param>
      <param name="max_epochs" displayname="Max Epochs" type="Optional" direction="Input" datatype="GPLong" expression="{max_epochs}">
        <dialogReference>The number of passes over the sample.</dialogReference>
      </param>
      <param name="text_field" displayname="Text Field" type="Optional" direction="Input" datatype="Field" expression="{text_field}">
        <dialogReference>The field that holds the text, when the input is a table. A field named Text is found by itself.</dialogReference>
      </param>
      <param name="seed" displayname="Seed" type="Optional" direction="Input" datatype="GPLong" expression="{seed}">
        <dialogReference>The same seed, data and machine give the same model.</dialogReference>
      </param>
      <param name="encoding" displayname="Text Encoding" type="Optional" direction="Input" datatype="GPString" expression="{encoding}">
        <dialogReference>The encoding of text and CSV files, such as cp1251 or shift_jis. When empty, UTF-8, UTF-16 and the Windows code page are told apart.</dialogReference>
      </param>
    </parameters>
  </tool>
</metadata>
